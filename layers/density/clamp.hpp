#pragma once

#include <algorithm>
#include <map>

#include <dbn/base/tensor.hpp>
#include <dbn/compute/tile.hpp>

namespace dbn {

/// A batch of one input's values, of which some are known.
struct Clamp {
  Tensor values;
  Tensor known;  ///< 1 or 0

  /// Puts the known values back into a tile of the batch.
  void apply(const Tile& tile) const {
    for (Index r = 0; r < tile.rows; ++r) {
      const Index first = (tile.first_row + r) * values.columns + tile.first_column;
      for (Index c = 0; c < tile.columns; ++c) {
        if (known.values[first + c] != 0) tile.row(r)[c] = values.values[first + c];
      }
    }
  }

  /// For the target: row `row` is known to be of this class.
  void give_class(Index row, Index label) {
    std::ranges::fill(known.row(row), 1.0F);
    std::ranges::fill(values.row(row), 0.0F);
    values(row, label) = 1;
  }
};

/// By vertex.
using Clamps = std::map<Index, Clamp>;

}  // namespace dbn
