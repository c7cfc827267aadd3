#pragma once

#include <string>

#include <dbn/data/table.hpp>

namespace dbn::columns {

/// One cell of a table, with what Table::numbers() gave for it.
struct Cell {
  const Table& table;
  Index row;
  Index column;  ///< -1 for a zero past the last column of a sparse table
  double value;

  bool is_text() const;
  std::string text() const { return column < 0 ? "0" : table.text(row, column); }
  /// "sales.csv, line 12, column 'price' holds 'n.a'"
  std::string describe() const;
};

}  // namespace dbn::columns
