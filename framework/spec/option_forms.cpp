// The forms that a value may take: how each is described, read and written.
#include <dbn/spec/options.hpp>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <dbn/base/letters.hpp>

namespace dbn {
namespace {

using Kind = Node::Kind;

/// Drops a leading plus, and the underscores of 1_000.
std::string bare_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string bare;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool between_digits =
        at > 0 && at + 1 < text.size() && is_digit(text[at - 1]) && is_digit(text[at + 1]);
    if (text[at] != '_' || !between_digits) bare += text[at];
  }
  return bare;
}

bool parse_number(std::string_view text, double& value) {
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(value);
}

bool parse_number(std::string_view text, Index& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return true;
  double real = 0;  // 1e6 and 100.0 are whole too
  if (!parse_number(text, real) || real != std::trunc(real) || std::abs(real) >= 0x1p53) {
    return false;
  }
  value = static_cast<Index>(real);
  return true;
}

std::string describe_range(const Range& range) {
  const bool has_lowest = std::isfinite(range.lowest);
  const bool has_highest = std::isfinite(range.highest);
  if (has_lowest && has_highest && !range.above_lowest && !range.below_highest) {
    return fmt::format(" from {} to {}", range.lowest, range.highest);
  }
  std::string text;
  if (has_lowest) {
    text = fmt::format(" {} {}", range.above_lowest ? "above" : "of at least", range.lowest);
  }
  if (has_highest) {
    const char* inclusive = has_lowest ? "at most" : "of at most";
    text += fmt::format("{} {} {}", has_lowest ? " and" : "",
                        range.below_highest ? "below" : inclusive, range.highest);
  }
  return text;
}

bool holds(const Range& range, double value) {
  return (range.above_lowest ? value > range.lowest : value >= range.lowest) &&
         (range.below_highest ? value < range.highest : value <= range.highest);
}

// Each form's read() returns null, or the part of `given` that does not fit.

struct Flag {
  std::string describe() const { return "true or false"; }
  Node write(bool value) const { return Node::scalar(value ? "true" : "false"); }
  const Node* read(const Node& given, bool& value) const {
    const std::string word = lower_case(given.text);
    value = word == "true" || word == "yes" || word == "on";
    return value || word == "false" || word == "no" || word == "off" ? nullptr : &given;
  }
};

template <class Value>
struct Number {
  Range range;

  std::string describe() const {
    return (std::is_integral_v<Value> ? "a whole number" : "a number") + describe_range(range);
  }
  Node write(Value value) const { return Node::scalar(fmt::format("{}", value)); }
  const Node* read(const Node& given, Value& value) const {
    return parse_number(bare_number(given.text), value) && holds(range, value) ? nullptr : &given;
  }
};

struct AnyText {
  std::string describe() const { return "text"; }
  Node write(const std::string& value) const { return Node::scalar(value); }
  const Node* read(const Node& given, std::string& value) const {
    value = given.text;
    return given.kind == Kind::scalar ? nullptr : &given;
  }
};

struct Choice {
  std::initializer_list<Options::Text> names;

  std::string describe() const {
    std::string text;
    for (const Options::Text& name : names) {
      if (!text.empty()) text += &name + 1 == names.end() ? " or " : ", ";
      text += name;
    }
    return text;
  }
  Node write(Index chosen) const { return Node::scalar(std::string(names.begin()[chosen])); }
  const Node* read(const Node& given, Index& chosen) const {
    chosen = std::ranges::find(names, given.text) - names.begin();
    return chosen < std::ssize(names) ? nullptr : &given;
  }
};

template <class Form>
struct OrAuto {
  Form form;

  std::string describe() const { return form.describe() + ", or auto"; }
  Node write(const auto& value) const { return value ? form.write(*value) : Node::scalar("auto"); }
  const Node* read(const Node& given, auto& value) const {
    return given.text == "auto" ? nullptr : form.read(given, value.emplace());
  }
};

template <class Form>
struct ListOf {
  Form form;

  std::string describe() const { return form.describe() + ", or a list of such"; }
  Node write(const auto& values) const {
    Node list = Node::list();
    for (const auto& value : values) list.children.push_back(form.write(value));
    return list;
  }
  const Node* read(const Node& given, auto& values) const {
    if (given.kind != Kind::list) return form.read(given, values.emplace_back());
    for (const Node& item : given.children) {
      if (const Node* wrong = form.read(item, values.emplace_back())) return wrong;
    }
    return nullptr;
  }
};

struct Unread {
  Options::Text form;

  std::string describe() const { return std::string(form); }
  Node write(const Node& value) const { return value; }
  const Node* read(const Node& given, Node& value) const {
    value = given;
    return nullptr;
  }
};

}  // namespace

template <class Value, class Form>
void Options::add_value(Text key, Value& value, const Form& form, Text help) {
  const auto assign = [&](const Node& given) {
    Value fresh{};
    const Node* wrong = form.read(given, fresh);
    if (wrong == nullptr) value = std::move(fresh);
    return wrong;
  };
  visit({key, form.describe(), help, form.write(value), assign});
}

void Options::add(Text key, bool& value, Text help) { add_value(key, value, Flag{}, help); }

void Options::add(Text key, std::optional<bool>& value, Text help) {
  add_value(key, value, OrAuto<Flag>{}, help);
}

void Options::add(Text key, Index& value, Range range, Text help) {
  add_value(key, value, Number<Index>{range}, help);
}

void Options::add(Text key, std::optional<Index>& value, Range range, Text help) {
  add_value(key, value, OrAuto<Number<Index>>{{range}}, help);
}

void Options::add(Text key, double& value, Range range, Text help) {
  add_value(key, value, Number<double>{range}, help);
}

void Options::add(Text key, std::optional<double>& value, Range range, Text help) {
  add_value(key, value, OrAuto<Number<double>>{{range}}, help);
}

void Options::add(Text key, std::string& value, Text help) {
  add_value(key, value, AnyText{}, help);
}

void Options::add(Text key, std::vector<std::string>& values, Text help) {
  add_value(key, values, ListOf<AnyText>{}, help);
}

void Options::add(Text key, std::vector<Index>& values, Range range, Text help) {
  add_value(key, values, ListOf<Number<Index>>{{range}}, help);
}

void Options::add(Text key, Node& value, Text form, Text help) {
  add_value(key, value, Unread{form}, help);
}

void Options::add_choice(Text key, Index& chosen, std::initializer_list<Text> names, Text help) {
  add_value(key, chosen, Choice{names}, help);
}

}  // namespace dbn
