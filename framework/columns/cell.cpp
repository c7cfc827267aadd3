#include <dbn/columns/cell.hpp>

#include <cmath>

#include <dbn/base/words.hpp>

namespace dbn::columns {

bool Cell::is_text() const {
  return std::isnan(value) && table.layout() == Table::Layout::cells && !table.missing(row, column);
}

std::string Cell::describe() const {
  if (column < 0) return table.source() + " leaves out a column, which so holds '0'";
  return table.place(row, column) + " holds " + quote(text());
}

}  // namespace dbn::columns
