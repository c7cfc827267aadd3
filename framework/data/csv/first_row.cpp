#include <dbn/data/csv/first_row.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <dbn/base/letters.hpp>

namespace dbn::csv {
namespace {

using Kind = SampleCell::Kind;

/// How the cells of a row stand to the columns below them.
struct Contrast {
  Index words_over_numbers = 0;
  Index quoted_over_bare = 0;  ///< numbers in quotes over numbers without
  Index recurring = 0;         ///< texts that come again in their column
};

/// "<5" and "3 kg" are stray values, not names.
bool is_word(const SampleCell& cell) {
  const std::size_t start = cell.text.find_first_not_of("<>=~+-. ");
  return cell.is_text() && (start == std::string::npos || !is_digit(cell.text[start]));
}

Contrast contrast(Rows rows) {
  Contrast found;
  for (Index column = 0; column < rows.front().width(); ++column) {
    const SampleCell& top = rows.front().cells[column];
    Index numbers = 0;
    Index texts = 0;
    bool quoted = false;
    bool recurs = false;
    for (const SampleRow& row : rows.subspan(1)) {
      if (column >= row.width()) continue;
      const SampleCell& cell = row.cells[column];
      numbers += cell.is_number();
      texts += cell.is_text();
      quoted |= cell.is_number() && cell.quoted;
      recurs |= top.is_text() && cell.text == top.text;
    }
    const bool numeric = numbers > 0 && numbers >= texts;
    const bool needs_quotes = top.text.find_first_not_of("0123456789.-") != std::string::npos;
    found.words_over_numbers += numeric && is_word(top) && !recurs;
    found.quoted_over_bare += numeric && top.is_number() && top.quoted && !needs_quotes && !quoted;
    found.recurring += recurs;
  }
  return found;
}

std::vector<double> numbers_of(const SampleRow& row) {
  std::vector<double> numbers;
  for (const SampleCell& cell : row.cells) {
    if (cell.is_number()) numbers.push_back(cell.value);
  }
  return numbers;
}

bool is_monotonic(const std::vector<double>& numbers) {
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end() ||
         std::ranges::adjacent_find(numbers, std::less_equal()) == numbers.end();
}

bool is_fraction(double value) { return value != std::floor(value); }

bool counts_up(const std::vector<double>& numbers) {
  const auto skips = [](double a, double b) { return b != a + 1; };
  return !is_fraction(numbers.front()) &&
         std::ranges::adjacent_find(numbers, skips) == numbers.end();
}

/// Numbers that name columns: years, wavelengths, or the 0, 1, 2 that pandas gives.
bool is_numbered_header(const SampleRow& row, const SampleRow& next) {
  const std::vector<double> numbers = numbers_of(row);
  const std::vector<double> below = numbers_of(next);
  if (numbers.size() >= 10 && is_monotonic(numbers) && !is_monotonic(below)) return true;
  if (!counts_up(numbers)) return false;
  const bool pandas_index =
      row.cells.front().text.empty() && next.cells.front().text == "0" && numbers.front() == 0;
  return pandas_index ||
         (numbers.size() >= 3 && std::ranges::count_if(below, is_fraction) >= std::ssize(numbers));
}

bool holds_expected_names(const SampleRow& row, std::span<const std::string> expected_names) {
  const std::set<std::string_view> expected(expected_names.begin(), expected_names.end());
  std::set<std::string_view> numbers;
  for (const SampleCell& cell : row.cells) {
    if (!expected.contains(cell.text)) continue;
    if (cell.is_text()) return true;
    numbers.insert(cell.text);
  }
  return row.width() >= 3 && std::ssize(numbers) == row.width();
}

}  // namespace

Verdict judge_first_row(Rows rows, std::span<const std::string> expected_names) {
  const SampleRow& row = rows.front();
  if (holds_expected_names(row, expected_names)) return Verdict::header;
  const Index numbers = row.count(Kind::number);
  const auto [words_over_numbers, quoted_over_bare, recurring] = contrast(rows);
  if (words_over_numbers > 0) {
    const std::vector<double> values = numbers_of(row);
    const bool named = words_over_numbers > numbers || (numbers >= 2 && counts_up(values)) ||
                       (numbers >= 5 && is_monotonic(values));
    return named ? Verdict::header : Verdict::unclear;
  }
  if (numbers > 0) {
    const bool named = quoted_over_bare == numbers ||
                       (rows.size() > 1 && recurring == 0 && is_numbered_header(row, rows[1]));
    return named ? Verdict::header : Verdict::data;
  }
  // Joined files repeat their header whole.
  const auto repeats_row = [&](const SampleRow& other) {
    return std::ranges::equal(row.cells, other.cells, {}, &SampleCell::text, &SampleCell::text);
  };
  const auto has_numbers = [](const SampleRow& other) { return other.count(Kind::number) > 0; };
  if (row.count(Kind::text) > 1 && std::ranges::any_of(rows.subspan(1), repeats_row) &&
      std::ranges::any_of(rows, has_numbers)) {
    const auto fits = [&](const SampleRow& other) {
      return repeats_row(other) || has_numbers(other);
    };
    return std::ranges::all_of(rows, fits) ? Verdict::header : Verdict::unclear;
  }
  return recurring == 0 && row.count(Kind::text) > 0 ? Verdict::likely_header : Verdict::data;
}

bool starts_with_units(Rows rows) {
  if (rows.size() < 3 || rows.front().count(Kind::number) > 0) return false;
  const Index words = rows.front().count(Kind::text);
  // In one or two columns, a lone word is more likely a stray value.
  return contrast(rows).words_over_numbers == words && words >= (rows.front().width() > 2 ? 1 : 2);
}

}  // namespace dbn::csv
