#include <dbn/columns/column_view.hpp>

namespace dbn::columns {

std::vector<Index> spread_rows(const Table& table, Index most) {
  std::vector<Index> rows(std::min(table.rows(), most));
  for (Index i = 0; i < std::ssize(rows); ++i) rows[i] = i * table.rows() / std::ssize(rows);
  return rows;
}

void ColumnView::add(Segment segment) {
  held_ += segment.count;
  if (!segments_.empty()) {
    Segment& last = segments_.back();
    if (last.slot + last.count == segment.slot && last.column + last.count == segment.column) {
      last.count += segment.count;
      return;
    }
  }
  segments_.push_back(segment);
}

Index ColumnView::column(Index slot) const {
  Index found = -1;
  for_each_segment(slot, 1, [&](const Segment& segment) { found = segment.column; });
  return found;
}

Cell ColumnView::cell(Index row, Index slot) const {
  const Index at = column(slot);
  return {table_, row, at, at < 0 ? 0 : table_.number(row, at)};
}

}  // namespace dbn::columns
