#include <dbn/spec/yaml.hpp>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include <dbn/base/words.hpp>

namespace dbn {
namespace {

using Kind = Node::Kind;

[[noreturn]] void refuse_past(const Location& where, Index limit, std::string_view noun) {
  where.fail(fmt::format("this YAML is past the limit of {}", count_of(limit, noun)));
}

/// Turns yaml-cpp's events into a tree. Its own tree would hide repeated keys and hold cycles.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const std::string& source) : here_{source, 1} {}

  const Location& here() const { return here_; }
  Node take() { return document_.children.empty() ? Node{} : std::move(document_.children[0]); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    move_to(mark);
    if (!document_.children.empty()) {
      here_.fail("expected the end of the file, but found a second document or stray text");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.back().key) check_bare_key();
    add({}, mark, "?", anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (expects_key()) {
      move_to(mark);
      add_key(text, tag);
    } else {
      add(Node::scalar(text), mark, tag, anchor);
    }
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    move_to(mark);
    const auto path = anchors_.find(anchor);
    if (path == anchors_.end()) here_.fail("an alias must stand for a value, not for a key");
    const Node* original = &document_;
    for (const std::size_t step : path->second) original = &original->children[step];
    if (std::ranges::count(open_, original, &Open::node) > 0) {
      here_.fail("this alias stands for a value that holds it");
    }
    add(*original, mark, "?", YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back({&add(Node::list(), mark, tag, anchor)});
  }
  void OnSequenceEnd() override { open_.pop_back(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back({&add(Node::map(), mark, tag, anchor)});
  }
  void OnMapEnd() override { open_.pop_back(); }

 private:
  /// A list or map whose end is still to come.
  struct Open {
    Node* node;
    std::optional<std::string> key;  ///< read, and waiting for its value
    bool key_is_plain = false;       ///< not in quotes
    std::map<std::string, Index> line_of_key;
  };

  void move_to(const YAML::Mark& mark) { here_.line = mark.line + 1; }
  bool expects_key() const { return open_.back().node->kind == Kind::map && !open_.back().key; }

  void check_tag(const std::string& tag) const {
    if (tag == "?" || tag == "!") return;  // yaml-cpp's marks for plain and quoted text
    here_.fail(fmt::format(
        "tags such as {} are not supported; put text that starts with ! in quotes", quote(tag)));
  }

  void add_key(const std::string& key, const std::string& tag) {
    check_tag(tag);
    Open& map = open_.back();
    map.key = key;
    map.key_is_plain = tag == "?";
    if (std::ssize(key) > most_yaml_key_bytes) {
      here_.fail(fmt::format("the key {} is over {} bytes long", quote(key), most_yaml_key_bytes));
    }
    if (key == "<<" && map.key_is_plain) {
      here_.fail("merge keys (<<) are not supported; write the keys out, or alias the whole map");
    }
    const auto [first, is_new] = map.line_of_key.emplace(key, here_.line);
    if (!is_new) {
      here_.fail(fmt::format("{} is given twice, first on line {}", quote(key), first->second));
    }
  }

  /// YAML reads two common slips, {size:5} and {rate: 0,05}, as keys without a value.
  void check_bare_key() const {
    const Open& map = open_.back();
    const std::string& key = *map.key;
    if (!map.key_is_plain) return;
    if (key.find(':') != std::string::npos) {
      here_.fail(fmt::format("{} needs a space after the colon", quote(key)));
    }
    if (key.find_first_of("0123456789") == 0 && !map.node->children.empty()) {
      here_.fail(
          fmt::format("the comma in {} starts a new key; write numbers as in 1000.5, and "
                      "lists in brackets",
                      quote(map.node->children.back().text + "," + key)));
    }
  }

  Node& add(Node node, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    Open& parent = open_.back();
    if (!parent.key) move_to(mark);
    check_tag(tag);
    if (expects_key()) here_.fail("expected a key, which must be text; is a bracket left open?");
    node.key = std::exchange(parent.key, std::nullopt).value_or("");
    node.where = here_;
    count(node, std::ssize(open_));
    Node& added = parent.node->children.emplace_back(std::move(node));
    if (anchor != YAML::NullAnchor) {
      for (const Open& step : open_) anchors_[anchor].push_back(step.node->children.size() - 1);
    }
    return added;
  }

  void count(const Node& node, Index depth) {
    bytes_ += std::ssize(node.key) + std::ssize(node.text);
    if (bytes_ > most_yaml_bytes) refuse_past(here_, most_yaml_bytes, "byte");
    if (++values_ > most_yaml_values) refuse_past(here_, most_yaml_values, "value");
    if (depth > most_yaml_depth) refuse_past(here_, most_yaml_depth, "nested level");
    for (const Node& child : node.children) count(child, depth + 1);
  }

  Location here_;
  Node document_ = Node::list();  ///< holds the root
  std::vector<Open> open_ = {{&document_}};
  std::map<YAML::anchor_t, std::vector<std::size_t>> anchors_;  ///< the way from document_ to each
  Index values_ = 0;
  Index bytes_ = 0;
};

/// Refuses what yaml-cpp would misread, or read at great cost.
void check_text(std::string_view text, const std::string& source) {
  if (std::ssize(text) > most_yaml_bytes) refuse_past({source}, most_yaml_bytes, "byte");
  Index line = 1;
  Index brackets = 0;  // its scanner queues them all before the first event
  for (std::size_t at = 0; at < text.size(); ++at) {
    const unsigned char letter = text[at];
    if (letter == '\n') {
      ++line;
    } else if (letter == '[' || letter == '{') {
      if (++brackets > most_yaml_values) refuse_past({source, line}, most_yaml_values, "value");
    } else if (letter < ' ' && letter != '\t' && text.substr(at, 2) != "\r\n") {
      Location{source, line}.fail(fmt::format(
          "expected UTF-8 text, but found the control character {}", quote(text.substr(at, 1))));
    }
  }
}

[[noreturn]] void explain(const YAML::Exception& error, std::string_view text, Location where) {
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    where.fail("a quote on or after this line is never closed");
  }
  std::istringstream lines{std::string(text)};
  std::string line;
  where.line = 0;
  while (where.line <= error.mark.line && std::getline(lines, line)) ++where.line;
  if (line.find('\t') < line.find_first_not_of(" \t")) where.fail("indent with spaces, not tabs");

  std::string_view hint;
  if (error.msg == YAML::ErrorMsg::MAP_VALUE || error.msg == YAML::ErrorMsg::END_OF_MAP) {
    hint = "; check the indentation, and that a space follows each colon";
  } else if (line.find('*') != std::string::npos) {
    hint = "; put a pattern that starts with * in quotes";
  }
  where.fail(fmt::format("not valid YAML: {}{}", quote(error.msg), hint));
}

}  // namespace

Node parse_yaml(std::string_view text, const std::string& source) {
  check_text(text, source);
  // yaml-cpp overlooks an open quote if the input ends in a line break, so end it in a comment.
  std::istringstream stream(std::string(text) + "\n#");
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    explain(error, text, builder.here());
  }
  Node root = builder.take();
  root.where.source = source;
  return root;
}

Node read_yaml(const std::filesystem::path& path) {
  std::string text(most_yaml_bytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    Location{path}.fail("cannot be read: " + std::generic_category().message(errno));
  }
  text.resize(file.gcount());
  return parse_yaml(text, path);
}

}  // namespace dbn
