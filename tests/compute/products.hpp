#pragma once

#include <dbn/compute/product.hpp>

#include "support/tensors.hpp"

namespace dbn::test {

inline Tensor naive_product(const Tensor& a, const Tensor& b, float scale = 1) {
  Tensor result(a.rows, b.columns);
  const float *left = a.values.data(), *right = b.values.data();
  float* out = result.values.data();
  for (Index r = 0; r < a.rows; ++r) {
    for (Index c = 0; c < b.columns; ++c) {
      double sum = 0;
      for (Index k = 0; k < a.columns; ++k)
        sum += left[r * a.columns + k] * right[k * b.columns + c];
      out[r * b.columns + c] = scale * sum;
    }
  }
  return result;
}

// Hands over a tensor's tiles with NaN in their padding.
inline void visit_tiles(const Tensor& tensor, const Tiling& tiling, TileFunction take) {
  for_each_tile(tiling, 0, [&](const Tile& tile) {
    read_block(tensor, tile);
    for (Index r = 0; r < tile.rows; ++r)
      std::fill(tile.row(r) + tile.columns, tile.row(r + 1), NAN);
    take(tile);
  });
}

inline LeftMatrix left_of(const Tensor& tensor, Precision precision,
                          bool through_transpose = false) {
  LeftMatrix left(precision);
  left.reshape(tensor.rows, tensor.columns);
  const Tensor source = through_transpose ? transposed(tensor) : tensor;
  visit_tiles(source, Tiling::batch(source.rows, source.columns), [&](const Tile& tile) {
    through_transpose ? left.store_transposed(tile) : left.store(tile);
  });
  return left;
}

inline RightMatrix right_of(const Tensor& tensor, Precision precision, bool whole_rows = false) {
  RightMatrix right(precision);
  right.reshape(tensor.rows, tensor.columns);
  visit_tiles(tensor, Tiling::batch(tensor.rows, tensor.columns, whole_rows),
              [&](const Tile& tile) { right.store(tile); });
  return right;
}

inline Tensor product_of(const std::vector<Term>& terms, Index rows, bool whole_rows = false) {
  Tensor result(rows, terms.front().right->columns());
  multiply(Tiling::batch(rows, result.columns, whole_rows), terms,
           [&](const Tile& tile) { write_block(tile, result); });
  return result;
}

}  // namespace dbn::test
