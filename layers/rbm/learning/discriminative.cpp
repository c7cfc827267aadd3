#include <dbn/layers/rbm/learning/discriminative.hpp>

#include <algorithm>

#include <dbn/compute/tile_math.hpp>

namespace dbn {

Discriminative::Discriminative(Rbm& rbm)
    : rbm_(rbm), classes_(rbm.visible[*rbm.label_part].units().width) {}

void Discriminative::start(Observed& observed) {
  const Tensor& probabilities = observed.posterior().probabilities();
  const Index rows = probabilities.rows;
  tiling_ = rbm_.hidden.units.tiling(rows);
  sums_.assign(tiling_.row_blocks() * classes_ * round_up(tiling_.columns, line_floats), 0);
  errors_.assign(classes_, std::vector<float>(rows));
  labels_ = errors_;
  Tensor errors(rows, classes_);
  for (Index r = 0; r < rows; ++r) {
    const Index label = observed.labels()[r];
    if (label < 0) continue;
    labels_[label][r] = 1;
    for (Index y = 0; y < classes_; ++y)
      errors(r, y) = errors_[y][r] = labels_[y][r] - probabilities(r, y);
  }
  UnitBlock& units = rbm_.visible[*rbm_.label_part];
  for_each_tile(units.tiling(rows), 0, [&](const Tile& tile) {
    read_block(errors, tile);
    units.add_bias_gradient(tile, 1);
  });
}

void Discriminative::add_field_gradient(LabelPosterior& posterior, const Tile& gradient) {
  const Index stride = round_up(tiling_.columns, line_floats);
  float* sums = &sums_[gradient.first_row / tiling_.tile_rows * classes_ * stride];
  const ScratchTile mean(gradient), total(gradient);
  std::fill_n(total.data, total.floats(), 0.0F);
  for (Index y = 0; y < classes_; ++y) {
    posterior.field_with(y, mean);
    rbm_.hidden.units.mean(mean, mean);
    add_rows(mean, errors_[y], total);
    add_column_sums(mean, 1, sums + y * stride, errors_[y]);
  }
  // The stacked product will give the label's weights y' . total, which is not theirs.
  for (Index y = 0; y < classes_; ++y) add_column_sums(total, -1, sums + y * stride, labels_[y]);
  add_rows(total, {}, gradient);
}

Term Discriminative::label_term() {
  const Index blocks = tiling_.row_blocks();
  packed_sums_.reshape(blocks * classes_, tiling_.columns);
  packed_sums_.store(
      {sums_.data(), blocks * classes_, tiling_.columns, round_up(tiling_.columns, line_floats)});
  adder_.clear(blocks * classes_);
  for (Index y = 0; y < classes_; ++y) {
    for (Index block = 0; block < blocks; ++block) adder_.add(block * classes_ + y, 1);
    adder_.end_row();
  }
  return {adder_, packed_sums_};
}

}  // namespace dbn
