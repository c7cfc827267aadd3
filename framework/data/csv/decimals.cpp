#include <dbn/data/csv/decimals.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/data/csv/spelling.hpp>

namespace dbn::csv {
namespace {

constexpr Index enough_cells = 1000;

struct Evidence {
  std::optional<char> decimal;    ///< what the cells that can be read in one way alone say
  std::optional<Index> doubtful;  ///< a row whose cell can be read in two
  bool textual = false;
  bool dollars_or_pounds = false;
};

bool starts_with_dollar_or_pound(std::string_view number) {
  while (number.starts_with('-') || number.starts_with('(')) number.remove_prefix(1);
  return number.starts_with('$') || number.starts_with("£");
}

Evidence weigh_column(const Table& table, Index column, char delimiter) {
  Evidence evidence;
  Index points = 0;
  Index commas = 0;
  Index numbers = 0;
  Index texts = 0;
  for (Index row = 0; row < table.rows() && points + commas + texts < enough_cells; ++row) {
    const std::string text = table.text(row, column);
    if (means_missing(text) || may_mean_missing(text)) continue;
    const std::optional<double> with_point = read_number(text, '.');
    const std::optional<double> with_comma = read_number(text, ',');
    const bool has_comma = text.find(',') != std::string::npos;
    ++(with_point || with_comma ? numbers : texts);
    points += with_point && !with_comma;
    evidence.dollars_or_pounds |= with_point && starts_with_dollar_or_pound(text);
    commas += with_comma && !with_point && has_comma;
    // Semicolons are the sign of a country that writes a thousand as 1.000.
    if (with_point && with_comma && *with_point != *with_comma && (has_comma || delimiter == ';') &&
        !evidence.doubtful) {
      evidence.doubtful = row;
    }
  }
  if (texts > numbers) return {.textual = true};
  if (points + commas > 0) evidence.decimal = commas > points ? ',' : '.';
  return evidence;
}

}  // namespace

std::string choose_decimals(const Table& table, char delimiter, std::string_view remedy,
                            Observer& observer) {
  std::vector<Evidence> columns(table.columns());
  parallel_jobs(table.columns(), [&](Index c) { columns[c] = weigh_column(table, c, delimiter); });
  const bool commas = std::ranges::count(columns, std::optional(','), &Evidence::decimal) > 0;
  // Pesos are written $1.234,5, so the sign yields to commas and semicolons.
  const bool points =
      std::ranges::count(columns, std::optional('.'), &Evidence::decimal) > 0 ||
      (!commas && delimiter != ';' && std::ranges::any_of(columns, &Evidence::dollars_or_pounds));

  std::string decimals;
  for (Index column = 0; column < table.columns(); ++column) {
    const auto& [decimal, doubtful, textual, dollars_or_pounds] = columns[column];
    if (!decimal && doubtful && points == commas) {
      throw InputError(fmt::format("{}: the mark in {} could set off thousands or decimals; {}",
                                   table.place(*doubtful, column),
                                   quote(table.text(*doubtful, column)), remedy));
    }
    decimals += decimal.value_or(commas && !points && !textual ? ',' : '.');
  }
  if (commas) observer.note(table.source() + " is read with decimal commas (--decimal sets this)");
  return decimals;
}

}  // namespace dbn::csv
