#include <dbn/compute/weights.hpp>

namespace dbn {

Weights::Weights(const Tensor& values, const Use& use)
    : tiling_(Tiling::weights(values.rows, values.columns)) {
  master_.reshape(values.rows, values.columns);
  if (use.precision != Precision::f32) {
    narrow_.emplace(use.precision).reshape(values.rows, values.columns);
  }
  if (use.backward) transposed_.emplace(use.precision).reshape(values.columns, values.rows);
  if (use.optimizer) {
    moments_.resize(moment_count(*use.optimizer) * values.rows *
                    round_up(values.columns, line_floats));
  }
  for_each_tile(tiling_, 0, [&](const Tile& place) {
    read_block(values, master_tile(place));
    refresh_copies(master_tile(place));
  });
}

void Weights::refresh_copies(const Tile& master) {
  if (narrow_) narrow_->store(master);
  if (transposed_) transposed_->store_transposed(master);
}

void Weights::learn(std::span<const Term> terms, const Step& step) {
  const Index moment_stride = std::ssize(moments_) / moment_count(step.optimizer);
  multiply(tiling_, terms, [&](const Tile& gradient) {
    // A square at a time, so that the new values are packed from the first-level cache.
    for (Index r = 0; r < gradient.rows; r += panel_width) {
      Tile square = gradient;
      square.first_row += r;
      square.rows = std::min(panel_width, gradient.rows - r);
      square = master_tile(square);
      const Index moments = square.first_column * tiling_.rows + square.first_row * square.stride;
      apply_step(step, gradient.row(r), square.floats(), square.data, &moments_[moments],
                 moment_stride);
      refresh_copies(square);
    }
  });
}

Tensor Weights::values() const {
  Tensor values(tiling_.rows, tiling_.columns);
  for_each_tile(tiling_, 0, [&](const Tile& tile) {
    std::copy_n(master_.panel(tile.first_column, tile.first_row), tile.floats(), tile.data);
    write_block(tile, values);
  });
  return values;
}

}  // namespace dbn
