#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <dbn/columns/cell.hpp>

namespace dbn::columns {

/// Up to `most` rows, spread evenly over a table.
std::vector<Index> spread_rows(const Table& table, Index most);

/// Chosen columns of a table, numbered from 0 as slots. A slot that the table lacks is zero
/// if the table is sparse, and is skipped otherwise.
class ColumnView {
 public:
  /// The slots [slot, slot + count) are the table's columns from `column` on.
  struct Segment {
    Index slot = 0;
    Index column = 0;
    Index count = 0;
  };

  ColumnView(Table table, Index slots) : table_(std::move(table)), slots_(slots) {}
  /// Slots must be added in rising order.
  void add(Segment segment);

  const Table& table() const { return table_; }
  Index slots() const { return slots_; }
  /// Whether the table has a column for every slot.
  bool complete() const { return held_ == slots_; }
  /// The table's column, or -1.
  Index column(Index slot) const;
  Cell cell(Index row, Index slot) const;

  /// Calls visit(segment) for the parts of [first, first + count) that the table has.
  template <class Visit>
  void for_each_segment(Index first, Index count, Visit visit) const {
    auto at = std::ranges::partition_point(
        segments_, [&](const Segment& segment) { return segment.slot + segment.count <= first; });
    for (; at != segments_.end() && at->slot < first + count; ++at) {
      const Index begin = std::max(at->slot, first);
      const Index end = std::min(at->slot + at->count, first + count);
      visit(Segment{begin, at->column + begin - at->slot, end - begin});
    }
  }

  /// Calls visit(slot, cell) for the slots of a row in [first, first + count), in their order.
  template <class Visit>
  void for_each_cell(Index row, Index first, Index count, Visit visit) const {
    Index slot = first;
    const auto imply_zeros_until = [&](Index end) {
      if (slot < end && table_.layout() != Table::Layout::sparse) slot = end;
      for (; slot < end; ++slot) visit(slot, Cell{table_, row, -1, 0});
    };
    std::array<double, 256> values;
    for_each_segment(first, count, [&](const Segment& segment) {
      imply_zeros_until(segment.slot);
      for (Index done = 0; done < segment.count; done += std::ssize(values)) {
        const Index taken = std::min(segment.count - done, std::ssize(values));
        const Index column = segment.column + done;
        table_.numbers(row, column, std::span(values).first(taken));
        for (Index i = 0; i < taken; ++i) visit(slot++, Cell{table_, row, column + i, values[i]});
      }
    });
    imply_zeros_until(first + count);
  }

  /// The same without the zeros, in time that follows the non-zeros of a sparse table.
  template <class Visit>
  void for_each_non_zero(Index row, Index first, Index count, Visit visit) const {
    if (table_.layout() != Table::Layout::sparse) {
      for_each_cell(row, first, count, [&](Index slot, const Cell& cell) {
        if (cell.value != 0) visit(slot, cell);
      });
      return;
    }
    const SparseRow stored = table_.sparse_row(row);
    for_each_segment(first, count, [&](const Segment& segment) {
      auto at = std::ranges::lower_bound(stored.indices, segment.column);
      for (; at != stored.indices.end() && *at < segment.column + segment.count; ++at) {
        visit(segment.slot + *at - segment.column,
              Cell{table_, row, *at, stored.values[at - stored.indices.begin()]});
      }
    });
  }

 private:
  Table table_;
  Index slots_;
  Index held_ = 0;
  std::vector<Segment> segments_;
};

}  // namespace dbn::columns
