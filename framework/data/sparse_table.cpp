#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include <dbn/base/error.hpp>
#include <dbn/data/table_storage.hpp>

namespace dbn {
namespace {

class SparseStorage final : public Table::Storage {
 public:
  SparseStorage(SparseMatrix values, Outline outline, std::vector<Index> lines)
      : Storage(std::move(outline)), values_(std::move(values)), lines_(std::move(lines)) {}

  void numbers(Index row, Index first_column, std::span<double> out) const override {
    std::ranges::fill(out, 0);
    const auto [indices, values] = sparse_row(row);
    for (auto at = std::ranges::lower_bound(indices, first_column);
         at != indices.end() && *at < first_column + std::ssize(out); ++at) {
      out[*at - first_column] = values[at - indices.begin()];
    }
  }

  std::string text(Index row, Index column) const override {
    return fmt::format("{}", static_cast<float>(number(row, column)));
  }

  SparseRow sparse_row(Index row) const override {
    const Index start = values_.starts[row];
    const Index count = values_.starts[row + 1] - start;
    return {std::span(values_.indices).subspan(start, count),
            std::span(values_.values).subspan(start, count)};
  }

  Index line(Index row) const override { return lines_.empty() ? 0 : lines_[row]; }

 private:
  SparseMatrix values_;
  std::vector<Index> lines_;
};

void check_structure(const SparseMatrix& matrix) {
  const auto& [columns, starts, indices, values] = matrix;
  if (starts.empty() || starts.front() != 0 || starts.back() != std::ssize(indices) ||
      !std::ranges::is_sorted(starts) || indices.size() != values.size()) {
    throw InputError("a sparse matrix needs row starts that rise from 0 to its number of values");
  }
  for (Index row = 0; row < matrix.rows(); ++row) {
    const auto used = std::span(indices).subspan(starts[row], starts[row + 1] - starts[row]);
    if (used.empty()) continue;
    if (used.front() < 0 || used.back() >= columns ||
        std::ranges::adjacent_find(used, std::greater_equal()) != used.end()) {
      throw InputError(fmt::format("row {} of a sparse matrix needs rising indices from 0 to {}",
                                   row + 1, columns - 1));
    }
  }
}

}  // namespace

Table sparse_table(SparseMatrix values, Outline outline, std::vector<Index> lines) {
  check_structure(values);
  outline.layout = Table::Layout::sparse;
  outline.rows = values.rows();
  outline.columns = values.columns;
  return Table(
      std::make_shared<SparseStorage>(std::move(values), std::move(outline), std::move(lines)));
}

}  // namespace dbn
