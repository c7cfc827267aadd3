#include <dbn/compute/weights.hpp>

#include <utility>

namespace dbn {

Weights::Weights(const Tensors& tensors, std::string name, Index inputs, Index outputs,
                 const Use& use)
    : name_(std::move(name)),
      tiling_(Tiling::weights(inputs, outputs)),
      arrays_(1 + use.moments()) {
  for (Index array = 0; array < std::ssize(arrays_); ++array) {
    const std::string stored = name_ + trainable_suffixes.at(array);
    const bool read = array == 0 || tensors.contains(stored);
    const Tensor* values = read ? &tensor_of_shape(tensors, stored, inputs, outputs) : nullptr;
    arrays_[array].reshape(inputs, outputs);
    if (values == nullptr) continue;
    for_each_tile(tiling_, 0, [&](const Tile& at) { read_block(*values, tile_of(array, at)); });
  }
  if (use.precision != Precision::f32) narrow_.emplace(use.precision).reshape(inputs, outputs);
  if (use.backward) transposed_.emplace(use.precision).reshape(outputs, inputs);
  for_each_tile(tiling_, 0, [&](const Tile& place) { refresh_copies(tile_of(0, place)); });
}

void Weights::refresh_copies(const Tile& master) {
  if (narrow_) narrow_->store(master);
  if (transposed_) transposed_->store_transposed(master);
}

void Weights::apply(const Tile& gradient, const Step& step) {
  // A square at a time, so that the new values are packed from the first-level cache.
  for (Index r = 0; r < gradient.rows; r += panel_width) {
    Tile square = gradient;
    square.first_row += r;
    square.rows = std::min(panel_width, gradient.rows - r);
    Trainable arrays{};
    for (Index i = 0; i < std::ssize(arrays_); ++i) arrays.at(i) = tile_of(i, square).data;
    apply_step(step, gradient.row(r), square.floats(), arrays);
    refresh_copies(tile_of(0, square));
  }
}

void Weights::learn(std::span<const Term> terms, const Step& step, TileFunction adjust) {
  const bool fused = step.exchange.fused();
  if (!fused) gradient_.reshape(tiling_.rows, tiling_.columns);
  multiply(tiling_, terms, [&](const Tile& gradient) {
    adjust(gradient);
    fused ? apply(gradient, step) : gradient_.store(gradient);
  });
  if (!fused) {
    step.exchange.before_update(gradient_.words());
    for_each_tile(tiling_, 0, [&](const Tile& place) {
      apply(place.at(gradient_.panel(place.first_column, place.first_row)), step);
    });
  }
  if (step.exchange.values == nullptr) return;
  step.exchange.after_update(arrays_.front().words());
  for_each_tile(tiling_, 0, [&](const Tile& place) { refresh_copies(tile_of(0, place)); });
}

void Weights::copy_row(Index input, Buffer& row) const {
  const RightMatrix& master = arrays_.front();
  row.resize(round_up(tiling_.columns, line_floats));
  for (Index c = 0; c < tiling_.columns; c += panel_width) {
    std::copy_n(master.panel(c, input), master.panel_stride(c), &row[c]);
  }
}

void Weights::save(Tensors& tensors, Saving saving) const {
  const Index count = saving == Saving::checkpoint ? std::ssize(arrays_) : 1;
  for (Index array = 0; array < count; ++array) {
    tensors[name_ + trainable_suffixes.at(array)] = gather_tiles(tiling_, [&](const Tile& tile) {
      std::copy_n(arrays_[array].panel(tile.first_column, tile.first_row), tile.floats(),
                  tile.data);
    });
  }
}

}  // namespace dbn
