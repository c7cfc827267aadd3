#pragma once

#include <memory>
#include <string>
#include <vector>

#include <dbn/data/bytes.hpp>
#include <dbn/data/csv/splitter.hpp>
#include <dbn/data/table_storage.hpp>

namespace dbn::csv {

/// Where the cells of a table lie in a text.
struct Grid {
  Bytes text;
  char delimiter = ',';
  Index index_cells = 0;        ///< cells that each record has before the table's first column
  std::vector<Record> records;  ///< one that starts at the text's end is a row of missing cells
};

/// A text, and the value of each of its cells.
class CellStorage final : public Table::Storage {
 public:
  /// `decimals` has a decimal mark for each column. Throws InputError for a malformed record.
  CellStorage(Outline outline, Grid grid, const std::string& decimals);

  /// Reads the values anew.
  void parse(const std::string& decimals);
  /// Whether some cell with a comma in it is a number, under either decimal mark.
  bool has_comma_numbers() const { return comma_numbers_; }

  void numbers(Index row, Index first_column, std::span<double> out) const override;
  std::string text(Index row, Index column) const override;
  bool missing(Index row, Index column) const override;
  Index text_count(Index column) const override { return text_counts_[column]; }
  Index line(Index row) const override { return grid_.records[row].line; }

 private:
  struct Tally;

  /// The offset of every so-manyth cell is kept, and text() walks on from there.
  static constexpr Index landmark_step = 8;

  void check_room() const;
  void parse_row(Index row, const std::string& decimals, Tally& tally);
  double parse_cell(Cells& cells, Index row, Index column, char decimal, Tally& tally) const;
  void settle_placeholders(Index column);
  [[noreturn]] void refuse_ragged(Index row) const;

  Grid grid_;
  Index landmarks_a_row_;
  std::unique_ptr<double[]> values_;
  std::unique_ptr<Index[]> landmarks_;
  std::vector<Index> text_counts_;
  bool comma_numbers_ = false;
};

/// A table whose numbers are known to have this decimal mark.
Table plain_table(Outline outline, Grid grid, char decimal = '.');

}  // namespace dbn::csv
