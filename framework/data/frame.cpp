#include <dbn/data/frame.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/csv/decimals.hpp>
#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/table_storage.hpp>

namespace dbn {
namespace {

struct FrameLevel {
  std::string text;
  double value = NAN;
  bool is_text = false;
};

std::vector<FrameLevel> levels_as_cells(const std::vector<std::string>& texts, char decimal) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(texts.size());
  for (const std::string& text : texts) rows.push_back({text});
  const Table cells = Table::from_cells({"level"}, rows, decimal);
  std::vector<FrameLevel> levels;
  for (Index row = 0; row < cells.rows(); ++row) {
    const double value = cells.number(row, 0);
    levels.push_back({cells.text(row, 0), value, std::isnan(value) && !cells.missing(row, 0)});
  }
  return levels;
}

std::vector<FrameLevel> literal_levels(const std::vector<std::string>& texts) {
  std::vector<FrameLevel> levels;
  for (const std::string& text : texts) {
    const double value = csv::plain_number(text).value_or(NAN);
    levels.push_back(std::isfinite(value) ? FrameLevel{text, value} : FrameLevel{text, NAN, true});
  }
  return levels;
}

/// Holds `numbers`, or else `codes` into `levels`.
struct StoredColumn {
  std::vector<double> numbers;
  std::vector<std::int32_t> codes;
  std::vector<FrameLevel> levels;  ///< the first is that of a missing cell
  Index text_count = 0;
  bool as_cells = false;  ///< whether its levels are read as the cells of a file are

  StoredColumn(FrameColumn column, const std::string& name) {
    auto* coded = std::get_if<CodedColumn>(&column);
    if (coded == nullptr) {
      numbers = std::move(std::get<0>(column));
      return;
    }
    as_cells = !coded->literal;
    levels = as_cells ? levels_as_cells(coded->levels, '.') : literal_levels(coded->levels);
    levels.emplace(levels.begin());
    codes = std::move(coded->codes);
    for (Index row = 0; row < rows(); ++row) {
      if (codes[row] < -1 || codes[row] >= std::ssize(coded->levels)) {
        throw InputError(fmt::format("column {} has the code {}, but {}", quote(name), codes[row],
                                     count_of(std::ssize(coded->levels), "level")));
      }
    }
    count_texts();
  }

  void count_texts() {
    text_count = std::ranges::count_if(codes, [&](Index code) { return levels[code + 1].is_text; });
  }

  bool has_comma_numbers() const {
    return as_cells && std::ranges::any_of(levels, [](const FrameLevel& one) {
             return one.text.find(',') != std::string::npos &&
                    (!std::isnan(one.value) || csv::read_number(one.text, ',').has_value());
           });
  }

  void read_decimal_commas() {
    std::vector<std::string> texts;
    for (const FrameLevel& one : levels) texts.push_back(one.text);
    levels = levels_as_cells(texts, ',');
    count_texts();
  }

  Index rows() const { return std::ssize(numbers) + std::ssize(codes); }
  bool coded() const { return !levels.empty(); }
  const FrameLevel& level(Index row) const { return levels[codes[row] + 1]; }
  double number(Index row) const { return coded() ? level(row).value : numbers[row]; }
};

class FrameStorage final : public Table::Storage {
 public:
  FrameStorage(Outline outline, std::vector<StoredColumn> columns)
      : Storage(std::move(outline)), columns_(std::move(columns)) {}

  void numbers(Index row, Index first_column, std::span<double> out) const override {
    for (double& value : out) value = columns_[first_column++].number(row);
  }

  std::string text(Index row, Index column) const override {
    const StoredColumn& stored = columns_[column];
    if (stored.coded()) return stored.level(row).text;
    return std::isnan(stored.numbers[row]) ? "" : fmt::format("{}", stored.numbers[row]);
  }

  bool missing(Index row, Index column) const override {
    const StoredColumn& stored = columns_[column];
    return std::isnan(stored.number(row)) && !(stored.coded() && stored.level(row).is_text);
  }

  Index text_count(Index column) const override { return columns_[column].text_count; }

 private:
  std::vector<StoredColumn> columns_;
};

/// Only texts have a say: a column of numbers does not show how it was once spelled.
void settle_decimals(const Outline& outline, std::vector<StoredColumn>& columns) {
  if (std::ranges::none_of(columns, &StoredColumn::has_comma_numbers)) return;
  Outline part{.layout = Table::Layout::cells, .rows = outline.rows};
  std::vector<StoredColumn> texts;
  for (Index c = 0; c < outline.columns; ++c) {
    if (!columns[c].as_cells) continue;
    part.names.push_back(outline.name(c));
    texts.push_back(columns[c]);
  }
  part.columns = std::ssize(texts);
  const Table table(std::make_shared<FrameStorage>(std::move(part), std::move(texts)));
  const std::string decimals =
      csv::choose_decimals(table, ',', "convert the column to numbers first", Observer::silent());
  auto decimal = decimals.begin();
  for (StoredColumn& column : columns) {
    if (!column.as_cells) continue;
    if (*decimal++ == ',') column.read_decimal_commas();
  }
}

}  // namespace

Table frame_table(std::vector<std::string> names, std::vector<FrameColumn> columns) {
  Outline outline{
      .layout = Table::Layout::cells, .columns = std::ssize(columns), .names = std::move(names)};
  outline.check_names();
  std::vector<StoredColumn> stored;
  for (Index c = 0; c < outline.columns; ++c) {
    const Index rows = stored.emplace_back(std::move(columns[c]), outline.name(c)).rows();
    if (c == 0) outline.rows = rows;
    if (rows == outline.rows) continue;
    throw InputError(fmt::format("column {} has {}, but the first has {}", quote(outline.name(c)),
                                 count_of(rows, "row"), outline.rows));
  }
  settle_decimals(outline, stored);
  return Table(std::make_shared<FrameStorage>(std::move(outline), std::move(stored)));
}

}  // namespace dbn
