#include <dbn/columns/text_form.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <dbn/base/letters.hpp>

namespace dbn::columns {
namespace {

constexpr std::size_t longest_form = 48;

/// `list` holds words between spaces.
bool is_among(const std::string& word, std::string_view list) {
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

/// The runs of letters in lower case: "userID_2" gives user and id.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  char last = ' ';
  for (const char c : text) {
    if (is_letter(c)) {
      if (!is_letter(last) || (is_upper(c) && is_lower(last))) words.emplace_back();
      words.back() += to_lower(c);
    }
    last = c;
  }
  return words;
}

/// Each run of digits becomes its length: "2024-01-31" gives "4-2-2".
std::string outline(std::string_view text) {
  std::string shape;
  for (const char c : text) {
    if (!is_digit(c)) {
      shape += c;
    } else if (shape.empty() || !is_digit(shape.back())) {
      shape += '1';
    } else if (shape.back() < '9') {
      ++shape.back();
    }
  }
  return shape;
}

bool is_numeric_date(const std::string& shape) {
  const auto is_short = [](char length) { return length == '1' || length == '2'; };
  if (shape == "4-2" || shape == "4/2" || shape == "2/4" || shape.starts_with("8T")) return true;
  if (shape.size() >= 3 && is_short(shape[0]) && shape.substr(1, 2) == ":2") return true;
  if (shape.size() < 5 || shape[1] != shape[3] || !is_short(shape[2])) return false;
  if (shape[1] != '-' && shape[1] != '/' && shape[1] != '.') return false;
  if (shape.size() > 5 && shape[5] != ' ' && shape[5] != 'T') return false;
  return (shape[0] == '4' && is_short(shape[4])) ||
         (is_short(shape[0]) && (shape[4] == '2' || shape[4] == '4'));
}

bool is_worded_date(const std::vector<std::string>& words) {
  constexpr std::string_view months =
      " jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june"
      " july august september october november december ";
  constexpr std::string_view others =
      " mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday"
      " st nd rd th of at am pm utc gmt z ";
  bool has_month = false;
  for (const std::string& word : words) {
    if (!is_among(word, months) && !is_among(word, others)) return false;
    has_month = has_month || is_among(word, months);
  }
  return has_month;
}

bool has_word(std::string_view name, std::string_view list) {
  return std::ranges::any_of(words_of(name),
                             [&](const auto& word) { return is_among(word, list); });
}

std::string joined_words(std::string_view name) {
  std::string joined;
  for (const std::string& word : words_of(name)) joined += word;
  return joined;
}

}  // namespace

TextForm form_of(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = text.find_first_of(digits);
  if (first == std::string_view::npos || text.size() > longest_form) return TextForm::other;
  if (is_numeric_date(outline(text)) || is_worded_date(words_of(text))) return TextForm::date;

  const std::size_t end = text.find_last_of(digits) + 1;
  const std::string_view prefix = text.substr(0, first);
  const std::string_view suffix = text.substr(end);
  // Thousands may be set apart by a no-break space or a narrow one.
  constexpr std::string_view in_number = "0123456789.,' \u00A0\u202F";
  if (text.substr(first, end - first).find_first_not_of(in_number) != std::string_view::npos ||
      std::ranges::any_of(prefix, is_letter) || prefix.starts_with('#')) {
    return TextForm::other;
  }
  for (const std::string_view sign : {"<", ">", "\u2264", "\u2265"}) {
    if (prefix.starts_with(sign)) return TextForm::limit;
  }
  if (suffix == "+") return TextForm::limit;
  if (std::ranges::none_of(suffix, is_letter)) return TextForm::formatted;
  return suffix.size() <= 8 ? TextForm::measure : TextForm::other;
}

bool is_short_code(std::string_view text) {
  return text.size() >= 2 && text.size() <= 4 && is_digit(text.front()) &&
         (is_letter(text.back()) || text.back() == '+');
}

bool is_id_name(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  if (words.empty()) return false;
  if (words.front() == "id" || is_among(words.back(), " id uid uuid guid identifier mrn ssn ")) {
    return true;
  }
  // A Reynolds number is a measurement, so it matters what is numbered.
  constexpr std::string_view numbered =
      " account case client customer employee invoice member order participant patient person"
      " phone policy record respondent sample serial specimen student subject ticket transaction "
      "user ";
  const std::string joined = joined_words(name);
  return std::ranges::any_of(
      std::array{"id", "no", "nr", "num", "number"}, [&](std::string_view end) {
        return joined.ends_with(end) &&
               is_among(joined.substr(0, joined.size() - end.size()), numbered);
      });
}

bool may_be_id_name(std::string_view name) {
  const std::string joined = joined_words(name);
  if (joined.empty()) return name.empty() || name == "#";
  return is_id_name(name) || joined.starts_with("unnamed") || joined.ends_with("serial") ||
         is_among(joined,
                  " index idx key no nr row rowid rowindex rowname rownames rownum rownumber ");
}

bool is_date_name(std::string_view name) {
  return has_word(name, " date datetime timestamp stamp ts dob created updated modified ");
}

bool may_be_date_name(std::string_view name) {
  return is_date_name(name) || has_word(name, " time t epoch unix unixtime utc at when ");
}

}  // namespace dbn::columns
