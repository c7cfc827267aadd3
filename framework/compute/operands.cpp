#include <dbn/compute/operands.hpp>

#include <dbn/compute/packing.hpp>

namespace dbn {

void LeftMatrix::reshape(Index rows, Index depth) {
  if (rows == rows_ && depth == depth_) return;
  rows_ = rows;
  depth_ = depth;
  stride_ = divide_up(depth, values_per_word(precision_));
  words_.assign(rows * stride_, 0);
}

void LeftMatrix::store(const Tile& tile) {
  const Index word = tile.first_column / values_per_word(precision_);
  pack(tile, {precision_, Pairing::along_row, false}, &words_[tile.first_row * stride_ + word],
       stride_);
}

void LeftMatrix::store_transposed(const Tile& tile, Index first_depth) {
  const Index word = (first_depth + tile.first_row) / values_per_word(precision_);
  pack(tile, {precision_, Pairing::along_column, true}, &words_[tile.first_column * stride_ + word],
       stride_);
}

void RightMatrix::reshape(Index depth, Index columns) {
  if (depth == depth_ && columns == columns_) return;
  depth_ = depth;
  columns_ = columns;
  // A kernel may read the zeros up to its next block of 16 rows, counted from any first depth.
  word_rows_ = divide_up(depth, values_per_word(precision_)) + 15;
  words_.assign(word_rows_ * round_up(columns, line_floats), 0);
}

void RightMatrix::store(const Tile& tile, Index first_depth) {
  for (Index c = 0; c < tile.columns; c += panel_width) {
    const Tile part{tile.data + c, tile.rows, std::min(panel_width, tile.columns - c), tile.stride};
    const Index column = tile.first_column + c;
    pack(part, {precision_, Pairing::along_column, false},
         panel(column, first_depth + tile.first_row), panel_stride(column));
  }
}

void RightMatrix::store_transposed(const Tile& tile) {
  for (Index r = 0; r < tile.rows; r += panel_width) {
    const Tile part{tile.row(r), std::min(panel_width, tile.rows - r), tile.columns, tile.stride};
    const Index column = tile.first_row + r;
    pack(part, {precision_, Pairing::along_row, true}, panel(column, tile.first_column),
         panel_stride(column));
  }
}

}  // namespace dbn
