#include <dbn/data/csv/spelling.hpp>

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <dbn/base/letters.hpp>

namespace dbn::csv {
namespace {

using Words = std::span<const std::string_view>;
using namespace std::string_view_literals;

constexpr std::array paddings{" "sv, "\t"sv, "\r"sv, "\n"sv, "\u00A0"sv};
constexpr std::array minus_signs{"-"sv, "\u2212"sv};
constexpr std::array currencies{"$"sv, "€"sv, "£"sv, "¥"sv};
constexpr std::array percent_signs{"%"sv};
constexpr std::array group_marks{","sv, "."sv, " "sv, "\u00A0"sv, "\u202F"sv, "'"sv, "’"sv};
constexpr std::size_t longest_dressed_number = 64;

/// Removes one of `words` from the front, and returns it.
std::string_view take_front(std::string_view& text, Words words) {
  for (const std::string_view word : words) {
    if (!text.starts_with(word)) continue;
    text.remove_prefix(word.size());
    return word;
  }
  return {};
}

std::string_view take_back(std::string_view& text, Words words) {
  for (const std::string_view word : words) {
    if (!text.ends_with(word)) continue;
    text.remove_suffix(word.size());
    return word;
  }
  return {};
}

bool take_either_end(std::string_view& text, Words words) {
  if (take_front(text, words).empty() && take_back(text, words).empty()) return false;
  text = trim(text);
  return true;
}

bool take_brackets(std::string_view& text) {
  if (!text.starts_with('(') || !text.ends_with(')')) return false;
  text = trim(text.substr(1, text.size() - 2));
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// "1234.5" for "1,234.5". Empty if the groups are not of three digits.
std::string without_groups(std::string_view text, char decimal) {
  std::string plain(take_digits(text));
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain.front() != '0';
  std::string_view mark;
  while (may_group && !text.starts_with(decimal)) {
    mark = take_front(text, mark.empty() ? Words(group_marks) : Words(&mark, 1));
    if (mark.empty()) break;
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return {};
    plain += group;
  }
  return plain.append(text);
}

bool starts_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         "=+-@\t\r"sv.find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!take_front(text, paddings).empty() || !take_back(text, paddings).empty()) {
  }
  return text;
}

bool same_word(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, to_lower);
}

std::optional<double> plain_number(std::string_view text, char decimal) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = NAN;
  const char* end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const char* stop = fast_float::from_chars_advanced(text.data(), end, value, options).ptr;
  return stop == end && !std::isnan(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> read_number(std::string_view text, char decimal) {
  if (const std::optional<double> plain = plain_number(text, decimal)) return plain;
  if (text.size() > longest_dressed_number || std::ranges::none_of(text, is_digit)) return {};
  const auto take_sign = [&] { return take_brackets(text) || take_either_end(text, minus_signs); };
  bool negative = take_sign();
  const bool percent = !take_back(text, percent_signs).empty();
  if (!percent && take_either_end(text, currencies) && !negative) negative = take_sign();
  const std::string digits = without_groups(trim(text), decimal);
  if (digits.empty() || !(is_digit(digits.front()) || digits.front() == decimal)) return {};
  const std::optional<double> size = plain_number(percent ? digits + "e-2" : digits, decimal);
  return size && negative ? -*size : size;
}

bool means_missing(std::string_view text) {
  return std::ranges::find(missing_spellings, text) != missing_spellings.end();
}

bool may_mean_missing(std::string_view text) {
  static constexpr std::array spellings{"none"sv, "missing"sv, "nil"sv, "null"sv, "na"sv,
                                        "n/a"sv,  "n.a."sv,    "nan"sv, "-"sv,    "--"sv,
                                        "–"sv,    "—"sv,       "."sv,   ".."sv};
  return std::ranges::any_of(spellings, [&](auto word) { return same_word(text, word); });
}

bool is_escaped(std::string_view cell) { return cell.starts_with('\'') && starts_formula(cell); }

void append_cell(std::string& out, std::string_view text, bool always_quote) {
  // "'=a" gains an apostrophe too, or the reader could not tell it from an escaped "=a".
  const bool escaped = starts_formula(text) && !std::isfinite(plain_number(text).value_or(NAN));
  const bool quoted = always_quote || text.find_first_of(",;|\t\"\r\n") != std::string_view::npos ||
                      text.starts_with('#') || trim(text).size() != text.size();
  if (quoted) out += '"';
  if (escaped) out += '\'';
  for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
  if (quoted) out += '"';
}

}  // namespace dbn::csv
