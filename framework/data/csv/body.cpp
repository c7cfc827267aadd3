#include <dbn/data/csv/body.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/csv/cell_storage.hpp>
#include <dbn/data/csv/decimals.hpp>
#include <dbn/data/csv/spelling.hpp>

namespace dbn::csv {
namespace {

/// Delimiters at the ends of the lines add no columns, unless some row fills them.
Index table_width(const Grid& grid, const Head& head) {
  Index width = std::max<Index>(head.used_width, 1);
  for (const Record& record : grid.records) {
    if (width == head.width) break;
    Cells cells(grid.text.view, record.offset, grid.delimiter);
    for (Index count = 1; count <= head.width && !cells.done(); ++count) {
      const RawCell cell = cells.take();
      if (cell.quoted || !trim(cell.bytes).empty()) width = std::max(width, count);
    }
  }
  return width;
}

/// pandas and R write their row labels first, under no name. pandas reads that as "Unnamed: 0".
Index count_index_cells(const Head& head) {
  Index count = 0;
  while (count + 1 < std::min(head.used_width, std::ssize(head.names)) &&
         ((count == 0 && head.names[0].empty()) || head.names[count].starts_with("Unnamed: 0"))) {
    ++count;
  }
  return count;
}

void make_distinct(std::vector<std::string>& names, const std::string& source, Observer& observer) {
  std::set<std::string> taken(names.begin(), names.end());
  std::map<std::string, Index> uses;
  std::vector<std::string> renamed;
  for (Index column = 0; column < std::ssize(names); ++column) {
    std::string& name = names[column];
    if (name.empty()) {
      name = fmt::format("x{}", column + 1);
      if (taken.insert(name).second) continue;
    } else if (uses.try_emplace(name, 0).second) {
      continue;
    }
    const std::string stem = name;
    while (!taken.insert(name).second) name = fmt::format("{}.{}", stem, ++uses[stem]);
    renamed.push_back(quote(name));
  }
  if (renamed.empty()) return;
  observer.warn(fmt::format("{}: some columns share a name, so the later ones are called {}",
                            source, list_of(renamed)));
}

Table read_cells(const Outline& outline, Grid grid, std::optional<char> decimal,
                 Observer& observer) {
  const char delimiter = grid.delimiter;
  const std::string assumed(outline.columns, decimal.value_or('.'));
  const auto storage = std::make_shared<CellStorage>(outline, std::move(grid), assumed);
  Table table(storage);
  if (!decimal && (delimiter == ';' || storage->has_comma_numbers())) {
    const std::string chosen = choose_decimals(
        table, delimiter, "name the decimal mark with --decimal . or --decimal ,", observer);
    if (chosen != assumed) storage->parse(chosen);
  }
  return table;
}

bool is_called_total(const Grid& grid, const Record& record) {
  Cells cells(grid.text.view, record.offset, grid.delimiter);
  std::string label;
  while (label.empty() && !cells.done()) label = cells.take().text();
  if (label.ends_with(':')) label.pop_back();
  return std::ranges::any_of(std::array{"total", "totals", "grand total", "sum"},
                             [&](const char* word) { return same_word(label, word); });
}

/// Whether some cell of the last row is the sum of its column, give or take rounding.
bool ends_with_sum(const Table& table) {
  const Index last = table.rows() - 1;
  for (Index column = 0; column < table.columns(); ++column) {
    double sum = 0;
    for (Index row = 0; row < last; ++row) {
      const double value = table.number(row, column);
      if (!std::isnan(value)) sum += value;
    }
    if (std::abs(table.number(last, column) - sum) < 1e-3 * std::abs(sum)) return true;
  }
  return false;
}

/// A row of numbers, or a lone text, may equal the header and still be data.
bool is_unlike_data(const std::vector<std::string>& names) {
  return names.size() > 1 && std::ranges::any_of(names, [](const std::string& name) {
           return !name.empty() && !plain_number(name);
         });
}

bool repeats_header(std::string_view text, Index offset, const Head& head) {
  if (text.substr(offset).starts_with(byte_order_mark)) offset += std::ssize(byte_order_mark);
  Cells cells(text, offset, head.delimiter);
  return std::ranges::all_of(head.names,
                             [&](const std::string& name) { return cells.take().text() == name; });
}

/// Whether an empty line has the delimiters of a whole row.
bool has_every_cell(std::string_view line, const Head& head) {
  return head.delimiter != ' ' &&
         std::ranges::count(line, head.delimiter) >= std::max<Index>(head.used_width - 1, 1);
}

/// Drops the row of totals, and the empty rows that set it off.
void drop_totals(Grid& grid) {
  const auto is_empty = [&](const Record& record) {
    return is_empty_line(Lines(grid.text.view, {record.offset}).take(), grid.delimiter);
  };
  grid.records.pop_back();
  while (grid.records.size() > 1 && is_empty(grid.records.back())) grid.records.pop_back();
}

}  // namespace

Body::Body(std::string_view text, const Head& head) {
  Records scanner(text, head.body, head.delimiter);
  const bool may_repeat = is_unlike_data(head.names);
  Position next = head.body;
  Index empty_above = 0;
  const auto add = [&](Position start) {
    empty_between += empty_above;
    records.push_back({start.offset, start.line, std::exchange(empty_above, 0)});
  };
  while (const std::optional<Record> record = scanner.take()) {
    const bool is_header = may_repeat && repeats_header(text, record->offset, head);
    for (Lines above(text.substr(0, record->offset), next); !above.done();) {
      const Position start = above.position();
      if (has_every_cell(above.take(), head) && !is_header) {
        add(start);
      } else {
        ++empty_above;
      }
    }
    next = scanner.position();
    if (is_header) {
      header_lines.push_back(record->line);
    } else {
      add({record->offset, record->line});
    }
  }
  empty_after = scanner.position().line - next.line;
}

std::vector<Index> Body::gaps() const {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(records); ++row) {
    if (records[row].empty_above > 0) rows.push_back(row);
  }
  return rows;
}

Table make_table(const Bytes& text, const std::string& source, const Head& head,
                 std::vector<Record> records, std::optional<char> decimal, Observer& observer) {
  if (records.empty()) {
    throw InputError(source + " has a header and no rows; if that line is data, say --header no");
  }
  Grid grid{text, head.delimiter, count_index_cells(head), std::move(records)};
  const Index width = table_width(grid, head);
  Outline outline{.source = source, .columns = width - grid.index_cells};
  if (!head.names.empty()) {
    outline.names.assign(head.names.begin() + grid.index_cells, head.names.begin() + width);
    make_distinct(outline.names, source, observer);
  }
  if (grid.index_cells > 0) {
    observer.note(source + ": the first column has no name, so it is left out as a row index");
  }
  if (grid.records.size() > 2 && is_called_total(grid, grid.records.back()) &&
      ends_with_sum(read_cells(outline, grid, decimal, Observer::silent()))) {
    observer.note(fmt::format("{}: line {} is left out, as it holds the totals of the others",
                              source, grid.records.back().line));
    drop_totals(grid);
  }
  return read_cells(outline, std::move(grid), decimal, observer);
}

}  // namespace dbn::csv
