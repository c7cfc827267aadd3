#include <dbn/compute/sparse_matrix.hpp>

#include <algorithm>
#include <numeric>

namespace dbn {

void SparseMatrix::clear(Index column_count) {
  columns = column_count;
  starts.assign(1, 0);
  indices.clear();
  values.clear();
}

void SparseMatrix::transpose_into(SparseMatrix& transposed) const {
  transposed.columns = rows();
  transposed.indices.resize(indices.size());
  transposed.values.resize(values.size());
  std::vector<Index>& ends = transposed.starts;
  ends.assign(columns + 1, 0);
  for (const std::int32_t column : indices) ++ends[column];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  // Filling from the back turns each end into its row's start.
  for (Index row = rows() - 1; row >= 0; --row) {
    for (Index at = starts[row]; at < starts[row + 1]; ++at) {
      const Index place = --ends[indices[at]];
      transposed.indices[place] = static_cast<std::int32_t>(row);
      transposed.values[place] = values[at];
    }
  }
}

void SparseMatrix::read(const Tile& tile) const {
  std::fill_n(tile.data, tile.floats(), 0.0F);
  for (Index r = 0; r < tile.rows; ++r) {
    const auto end = indices.begin() + starts[tile.first_row + r + 1];
    auto at =
        std::lower_bound(indices.begin() + starts[tile.first_row + r], end, tile.first_column);
    for (; at != end && *at < tile.first_column + tile.columns; ++at) {
      tile.row(r)[*at - tile.first_column] = values[at - indices.begin()];
    }
  }
}

}  // namespace dbn
