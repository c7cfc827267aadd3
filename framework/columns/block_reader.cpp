#include <dbn/columns/block_reader.hpp>

#include <cfloat>
#include <cmath>

#include <dbn/columns/widen.hpp>
#include <dbn/compute/threads.hpp>

namespace dbn::columns {
namespace {

using Problem = Findings::Problem;

/// Arrays that cannot be read in place are encoded once if they have no more cells than this.
constexpr Index most_kept_cells = Index{1} << 26;
constexpr Index cells_for_a_thread = 1 << 14;

/// Calls check(row, batch) for each row of a view.
void check_rows(const ColumnView& view, Findings& findings,
                FunctionRef<void(Index, Findings::Batch&)> check) {
  const Index rows = view.table().rows();
  const Index step = divide_up(cells_for_a_thread, view.slots());
  parallel_ranges(divide_up(rows, step), [&](Index begin, Index end) {
    Findings::Batch batch;
    for (Index row = begin * step; row < std::min(end * step, rows); ++row) check(row, batch);
    findings.merge(std::move(batch));
  });
}

/// A cell as one float: its encoded value if its column has one input, and otherwise its level or
/// Levels::none. Problems go to `batch`, if there is one.
float code_of(const BlockCoding& coding, Index slot, const Cell& cell, Findings::Batch* batch) {
  const ColumnCoding& column = coding.columns[slot];
  const auto found = [&](Problem problem) {
    if (batch != nullptr) batch->add(problem, cell, coding);
  };
  if (!column.category) {
    if (std::isfinite(cell.value)) {
      if (coding.refuses(cell.value)) found(Problem::outside);
      return coding.clamp(column.number.encode(cell.value));
    }
    if (const double value = coding.number_in(slot, cell); std::isfinite(value)) {
      return coding.clamp(column.number.encode(value));
    }
    if (std::isinf(cell.value) || cell.is_text()) found(Problem::stray);
    return coding.means[coding.starts[slot]];
  }
  Index level = Levels::none;
  if (column.category->is_filled(cell)) {
    level = column.category->find(cell);
    if (level == Levels::none) found(Problem::new_level);
  }
  if (column.category->width() > 1) return static_cast<float>(level);
  if (level == Levels::none) return coding.means[coding.starts[slot]];
  return column.category->flag && level == 0 ? coding.off : coding.on;
}

void check_row(const BlockCoding& coding, const ColumnView& view, Index row,
               Findings::Batch& batch) {
  view.for_each_cell(row, 0, view.slots(),
                     [&](Index slot, const Cell& cell) { code_of(coding, slot, cell, &batch); });
}

/// Any table, cell by cell: from codes that are kept, or else from the table at each read.
class CellReader : public BlockReader {
 public:
  CellReader(const BlockCoding& coding, ColumnView view, Findings& findings)
      : coding_(coding), view_(std::move(view)) {
    const Index slots = view_.slots();
    const Index cells = view_.table().rows() * slots;
    const Table::Layout layout = view_.table().layout();
    if (layout == Table::Layout::cells ||
        (layout != Table::Layout::sparse && cells <= most_kept_cells)) {
      codes_ = std::make_unique_for_overwrite<float[]>(cells);
    }
    check_rows(view_, findings, [&](Index row, Findings::Batch& batch) {
      if (!codes_) return check_row(coding_, view_, row, batch);
      view_.for_each_cell(row, 0, slots, [&](Index slot, const Cell& cell) {
        codes_[row * slots + slot] = code_of(coding_, slot, cell, &batch);
      });
    });
  }

  void read(std::span<const RowRequest> rows, Index first, Index count) const override {
    const Index begin = coding_.slot_of(first);
    const Index end = coding_.slot_of(first + count - 1) + 1;
    if (!codes_) {
      for (const RowRequest& request : rows) {
        view_.for_each_cell(request.row, begin, end - begin, [&](Index slot, const Cell& cell) {
          expand(slot, code_of(coding_, slot, cell, nullptr), first, count, request.to);
        });
      }
      return;
    }
    for (const RowRequest& request : rows) {
      for (Index slot = begin; slot < std::min(end, begin + panel_width); slot += line_floats) {
        __builtin_prefetch(&codes_[request.row * view_.slots() + slot]);
      }
    }
    for (const RowRequest& request : rows) {
      const float* codes = &codes_[request.row * view_.slots()];
      if (coding_.starts[end] - coding_.starts[begin] == end - begin) {
        std::copy_n(codes + begin, count, request.to);
      } else {
        for (Index slot = begin; slot < end; ++slot) {
          expand(slot, codes[slot], first, count, request.to);
        }
      }
    }
  }

 private:
  /// Writes those of a column's inputs that lie in [first, first + count).
  void expand(Index slot, float code, Index first, Index count, float* to) const {
    const Index start = coding_.starts[slot];
    const Index stop = coding_.starts[slot + 1];
    if (stop - start == 1) {
      to[start - first] = code;
      return;
    }
    const Index begin = std::max(start, first);
    const Index end = std::min(stop, first + count);
    const auto level = static_cast<Index>(code);
    if (level == Levels::none) {
      std::copy_n(&coding_.means[begin], end - begin, &to[begin - first]);
      return;
    }
    std::fill_n(&to[begin - first], end - begin, coding_.off);
    if (start + level >= begin && start + level < end) to[start + level - first] = coding_.on;
  }

  const BlockCoding& coding_;
  ColumnView view_;
  std::unique_ptr<float[]> codes_;  ///< rows x slots, or null
};

/// An array of bytes or floats, read where it lies. Every column is a number.
template <class Value>
class ArrayReader : public BlockReader {
 public:
  ArrayReader(const BlockCoding& coding, ColumnView view, Findings& findings)
      : coding_(coding), view_(std::move(view)) {
    if (bytes && !coding.refuses(0) && !coding.refuses(UINT8_MAX)) return;
    check_rows(view_, findings, [&](Index row, Findings::Batch& batch) {
      if (may_be_wrong(row)) check_row(coding_, view_, row, batch);
    });
  }

  void read(std::span<const RowRequest> rows, Index first, Index count) const override {
    std::array<RowCopy<Value>, most_requests> copies;
    view_.for_each_segment(first, count, [&](const ColumnView::Segment& segment) {
      for (std::size_t r = 0; r < rows.size(); ++r) {
        copies[r] = {values(rows[r].row) + segment.column, rows[r].to + segment.slot - first};
      }
      widen(std::span(copies).first(rows.size()), coding_, segment.slot, segment.count);
    });
    const std::vector<Index>& exceptions = coding_.linear.exceptions;
    auto slot = std::ranges::lower_bound(exceptions, first);
    for (; slot != exceptions.end() && *slot < first + count; ++slot) {
      const Index column = view_.column(*slot);
      for (const auto& [row, to] : rows) {
        const Cell cell{view_.table(), row, column, static_cast<double>(values(row)[column])};
        to[*slot - first] = code_of(coding_, *slot, cell, nullptr);
      }
    }
  }

 private:
  static constexpr bool bytes = std::is_same_v<Value, std::uint8_t>;

  const Value* values(Index row) const {
    if constexpr (bytes) {
      return view_.table().byte_row(row);
    } else {
      return view_.table().float_row(row);
    }
  }

  bool may_be_wrong(Index row) const {
    bool suspect = false;
    view_.for_each_segment(0, view_.slots(), [&](const ColumnView::Segment& segment) {
      const std::span cells(values(row) + segment.column, segment.count);
      if constexpr (bytes) {
        const auto [lowest, highest] = std::ranges::minmax(cells);
        suspect = suspect || coding_.refuses(lowest) || coding_.refuses(highest);
      } else if (coding_.method == BlockCoding::Method::none) {
        suspect = suspect || any_outside(cells, coding_.lowest, coding_.highest);
      } else {
        suspect = suspect || any_outside(cells, -FLT_MAX, FLT_MAX);
      }
    });
    return suspect;
  }

  const BlockCoding& coding_;
  ColumnView view_;
};

/// A sparse block, of a table that is sparse or not.
class SparseReader : public BlockReader {
 public:
  SparseReader(const BlockCoding& coding, ColumnView view, Findings& findings)
      : coding_(coding), view_(std::move(view)) {
    check_rows(view_, findings, [&](Index row, Findings::Batch& batch) {
      view_.for_each_non_zero(row, 0, view_.slots(), [&](Index, const Cell& cell) {
        if (!std::isfinite(cell.value)) {
          batch.add(Problem::missing_in_sparse, cell, coding_);
        } else if (coding_.refuses(cell.value)) {
          batch.add(Problem::outside, cell, coding_);
        }
      });
    });
  }

  void read(std::span<const RowRequest> rows, Index first, Index count) const override {
    for (const RowRequest& request : rows) {
      std::fill_n(request.to, count, 0.0F);
      view_.for_each_non_zero(request.row, first, count, [&](Index slot, const Cell& cell) {
        request.to[slot - first] = encode(slot, cell.value);
      });
    }
  }

  void append(Index row, SparseMatrix& out) const override {
    view_.for_each_non_zero(row, 0, view_.slots(), [&](Index slot, const Cell& cell) {
      if (const float value = encode(slot, cell.value); value != 0) out.add(slot, value);
    });
  }

 private:
  float encode(Index slot, double value) const {
    if (!std::isfinite(value)) return 0;
    return coding_.clamp(coding_.scales.empty() ? value : value / coding_.scales[slot]);
  }

  const BlockCoding& coding_;
  ColumnView view_;
};

}  // namespace

std::unique_ptr<const BlockReader> BlockReader::open(const InputBlock& block,
                                                     const BlockCoding& coding, ColumnView view,
                                                     Findings& findings) {
  if (block.sparse) return std::make_unique<SparseReader>(coding, std::move(view), findings);
  const Table& table = view.table();
  const bool in_place = table.rows() > 0 && table.layout() != Table::Layout::cells &&
                        std::ranges::none_of(coding.linear.exceptions, [&](Index slot) {
                          return coding.columns[slot].category != nullptr;
                        });
  if (in_place && table.byte_row(0) != nullptr) {
    return std::make_unique<ArrayReader<std::uint8_t>>(coding, std::move(view), findings);
  }
  if (in_place && table.float_row(0) != nullptr) {
    return std::make_unique<ArrayReader<float>>(coding, std::move(view), findings);
  }
  return std::make_unique<CellReader>(coding, std::move(view), findings);
}

void BlockReader::append(Index row, SparseMatrix& out) const {
  std::vector<float> values(out.columns);
  const RowRequest request{row, values.data()};
  read({&request, 1}, 0, out.columns);
  for (Index column = 0; column < out.columns; ++column) {
    if (values[column] != 0) out.add(column, values[column]);
  }
}

}  // namespace dbn::columns
