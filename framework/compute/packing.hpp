#pragma once

#include <dbn/compute/precision.hpp>
#include <dbn/compute/tile.hpp>

namespace dbn {

/// Which neighbours share a 32-bit word when values are narrower than one.
enum class Pairing {
  along_row,     ///< (r, c) and (r, c + 1)
  along_column,  ///< (r, c) and (r + 1, c)
};

struct Packing {
  Precision precision;
  Pairing pairing;
  bool transposed;  ///< the matrix of words is written transposed
};

/// Narrows a tile into words, `stride` of them to a row. An odd value out is paired with zero.
void pack(const Tile& tile, Packing packing, float* words, Index stride);

}  // namespace dbn
