#pragma once

#include <algorithm>

#include <dbn/base/index.hpp>

namespace dbn {

/// Rows of a tile start on a 64-byte line, and may be read and written up to the next one.
inline constexpr Index line_floats = 16;
/// Products are cut into panels of this many columns.
inline constexpr Index panel_width = 64;

/// A block of a matrix of floats, small enough to stay in a core's cache. It owns nothing.
struct Tile {
  float* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;     ///< floats from one row to the next, a multiple of line_floats
  Index first_row = 0;  ///< where the block lies in the whole matrix
  Index first_column = 0;

  float* row(Index at) const { return data + at * stride; }
  Index floats() const { return rows * stride; }

  /// The same block, with its values elsewhere.
  Tile at(float* values) const { return {values, rows, columns, stride, first_row, first_column}; }
  /// Up to `most` of its rows, from `first` on.
  Tile some_rows(Index first, Index most) const {
    return {row(first),  std::min(most, rows - first), columns, stride, first_row + first,
            first_column};
  }
};

}  // namespace dbn
