#include <dbn/spec/yaml.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/letters.hpp>

// yaml-cpp's emitter cannot choose a style by width, and replaces bytes that are not UTF-8.
namespace dbn {
namespace {

using Kind = Node::Kind;

constexpr std::size_t line_width = 100;

bool is_word_letter(char letter) {
  return is_letter(letter) || is_digit(letter) || letter == '_' || letter == '/';
}

bool needs_quotes(std::string_view text) {
  if (text == "null" || text == "Null" || text == "NULL") return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  const auto is_safe = [](char letter) {
    return is_word_letter(letter) || std::string_view(".+- ").find(letter) != std::string::npos;
  };
  return text.empty() || !is_word_letter(text.front()) || text.ends_with(' ') ||
         !std::ranges::all_of(text, is_safe);
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text) {
    if (letter < ' ' || letter == 0x7F) {
      quoted += fmt::format("\\x{:02x}", letter);
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += static_cast<char>(letter);
  }
  return quoted + '"';
}

/// A bare number as a key may be taken for the tail of a decimal comma.
std::string key_text(const std::string& key) {
  return needs_quotes(key) || key.find_first_of("0123456789") == 0 ? in_quotes(key) : key;
}

bool holds_map(const Node& node) {
  return std::ranges::any_of(
      node.children, [](const Node& child) { return child.kind == Kind::map || holds_map(child); });
}

/// Writes a child to a line. The first follows `lead`, which is the indentation or ends in "- ".
void write_block(const Node& node, std::string lead, std::string& out) {
  const std::string indent(lead.size(), ' ');
  for (const Node& child : node.children) {
    lead += node.kind == Kind::map ? key_text(child.key) + ":" : "-";
    const std::string line = holds_map(child) ? "" : lead + ' ' + to_line(child);
    if (!line.empty() && (child.children.empty() || line.size() <= line_width)) {
      out += line + '\n';
    } else if (node.kind == Kind::map) {
      out += lead + '\n';
      write_block(child, indent + "  ", out);
    } else {
      write_block(child, lead + ' ', out);
    }
    lead = indent;
  }
}

}  // namespace

std::string to_line(const Node& node) {
  if (node.kind == Kind::null) return "null";
  if (node.kind == Kind::scalar) return needs_quotes(node.text) ? in_quotes(node.text) : node.text;
  std::string items;
  for (const Node& child : node.children) {
    if (!items.empty()) items += ", ";
    if (node.kind == Kind::map) items += key_text(child.key) + ": ";
    items += to_line(child);
  }
  return node.kind == Kind::map ? '{' + items + '}' : '[' + items + ']';
}

std::string to_yaml(const Node& node) {
  if (node.children.empty()) return to_line(node) + '\n';
  std::string out;
  write_block(node, "", out);
  return out;
}

}  // namespace dbn
