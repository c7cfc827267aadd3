#pragma once

#include <cstdint>
#include <vector>

#include <dbn/compute/tile.hpp>

namespace dbn {

/// Compressed rows. Within a row the indices rise.
struct SparseMatrix {
  Index columns = 0;
  std::vector<Index> starts{0};  ///< row r is [starts[r], starts[r + 1])
  std::vector<std::int32_t> indices;
  std::vector<float> values;

  Index rows() const { return std::ssize(starts) - 1; }
  void clear(Index column_count);
  void add(Index column, float value) {
    indices.push_back(static_cast<std::int32_t>(column));
    values.push_back(value);
  }
  void end_row() { starts.push_back(std::ssize(indices)); }

  void transpose_into(SparseMatrix& transposed) const;
  /// Fills a tile with its block of this matrix.
  void read(const Tile& tile) const;
};

}  // namespace dbn
