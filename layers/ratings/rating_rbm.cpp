#include <dbn/layers/ratings/rating_rbm.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <dbn/compute/tile_math.hpp>
#include <dbn/graph/dense_layer.hpp>

namespace dbn {
namespace {

constexpr float start_spread = 0.01F;
constexpr float prior_ratings = 5;  // how far a column's biases start towards those of all

UnitBlock plain_softmax(const UnitType& type, Index levels) {
  return {{type, levels, {0, levels}}, {{"bias", Tensor(1, levels)}}, "", {}};
}

}  // namespace

RatingRbm::RatingRbm(const RatingSet& set, const Units& hidden_units, const UnitType& softmax,
                     const Tensors& tensors, std::string prefix, const Use& use)
    : hidden(hidden_units, tensors, prefix, use),
      values_(set.levels),
      levels_(std::ssize(set.levels)),
      stride_(round_up(hidden_units.width + 1, line_floats)),
      prefix_(std::move(prefix)),
      softmax_(plain_softmax(softmax, levels_)),
      arrays_(1 + use.moments()) {
  const Index rows = set.columns.size() * levels_, width = hidden_units.width;
  for (Index array = 0; array < std::ssize(arrays_); ++array) {
    const std::string suffix = trainable_suffixes.at(array);
    const std::string name = prefix_ + "weights" + suffix;
    if (array > 0 && !tensors.contains(name)) {  // only a checkpoint has moments
      arrays_[array].resize(rows * stride_);
      continue;
    }
    const Tensor& weights = tensor_of_shape(tensors, name, rows, width);
    arrays_[array].resize(rows * stride_);
    read_block(weights, {arrays_[array].data(), rows, width, stride_});
    const Tensor& bias = tensor_of_shape(tensors, prefix_ + "visible_bias" + suffix, 1, rows);
    for (Index r = 0; r < rows; ++r) arrays_[array][r * stride_ + width] = bias(0, r);
  }
}

Tensors RatingRbm::start(const RatingSet& set, std::span<const Rating> ratings, const Units& hidden,
                         const std::string& prefix, RandomKey key) {
  const Index levels = std::ssize(set.levels), rows = set.columns.size() * levels;
  Tensors tensors;
  hidden.start(std::vector<float>(hidden.width), std::vector<float>(hidden.width, 1), prefix,
               tensors);
  tensors[prefix + "bias"] = Tensor(1, hidden.width);
  tensors[prefix + "weights"] = random_weights(rows, hidden.width, start_spread, key);

  Tensor& bias = tensors[prefix + "visible_bias"] = Tensor(1, rows);
  std::vector<float> overall(levels, 1);
  for (const Rating& rating : ratings) {
    ++bias(0, rating.column * levels + rating.level);
    ++overall[rating.level];
  }
  for (Index r = 0; r < rows; ++r) {
    bias(0, r) =
        std::log(bias(0, r) + prior_ratings * overall[r % levels] / (std::ssize(ratings) + levels));
  }
  for (auto group = bias.values.begin(); group != bias.values.end(); group += levels) {
    const float mean = std::accumulate(group, group + levels, 0.0F) / levels;
    std::for_each(group, group + levels, [&](float& value) { value -= mean; });
  }
  return tensors;
}

Tile RatingRbm::tile_of(Index array, Index column) const {
  // A tile's data is not const, whoever holds it.
  auto* data = const_cast<float*>(&arrays_[array][column * levels_ * stride_]);
  return {data, levels_, hidden.units().width, stride_};
}

void RatingRbm::hidden_field(std::span<const Rating> ratings, const Tile& field) const {
  std::fill(std::copy_n(hidden.bias(), field.columns, field.data), field.row(1), 0.0F);
  for (const Rating& rating : ratings) add_bias(field, block(rating.column).row(rating.level));
}

void RatingRbm::hidden_field(std::span<const Rating> ratings, const Tile& levels,
                             const Tile& field) const {
  hidden_field({}, field);
  for (Index i = 0; i < levels.rows; ++i) {
    add_column_sums(block(ratings[i].column), 1, field.data,
                    {levels.row(i), levels.row(i) + levels_});
  }
}

void RatingRbm::infer(std::span<const Rating> ratings, const Tile& means) const {
  hidden_field(ratings, means);
  hidden.mean(means, means);
}

void RatingRbm::probabilities(std::span<const Rating> ratings, const Tile& state,
                              const Tile& out) const {
  std::vector<double> fields(levels_);
  for (Index i = 0; i < out.rows; ++i) {
    const Tile weights = block(ratings[i].column);
    for (Index k = 0; k < levels_; ++k) fields[k] = weights.row(k)[weights.columns];
    add_row_dots(weights, state.data, 1, fields.data());
    std::ranges::copy(fields, out.row(i));
  }
  softmax_.mean(out, out);
}

std::vector<float> RatingRbm::expect(std::span<const Rating> ratings, const Tile& means) const {
  const ScratchTile levels(visible_rows(std::ssize(ratings)));
  probabilities(ratings, means, levels);
  std::vector<float> expected(ratings.size());
  for (Index i = 0; i < levels.rows; ++i) {
    expected[i] = std::inner_product(values_.begin(), values_.end(), levels.row(i), 0.0F);
  }
  return expected;
}

void RatingRbm::learn(Index column, const Tile& gradient, const Step& step) {
  Trainable arrays{};
  for (Index i = 0; i < std::ssize(arrays_); ++i) arrays.at(i) = tile_of(i, column).data;
  apply_step(step, gradient.data, gradient.floats(), arrays);
}

void RatingRbm::save(Tensors& tensors, Saving saving) const {
  hidden.save(tensors, saving);
  const Index rows = std::ssize(arrays_[0]) / stride_, width = hidden.units().width;
  for (Index array = 0; array < (saving == Saving::checkpoint ? std::ssize(arrays_) : 1); ++array) {
    const Tile all{tile_of(array, 0).data, rows, width, stride_};
    write_block(all,
                tensors[prefix_ + "weights" + trainable_suffixes.at(array)] = Tensor(rows, width));
    Tensor& bias = tensors[prefix_ + "visible_bias" + trainable_suffixes.at(array)] =
        Tensor(1, rows);
    for (Index r = 0; r < rows; ++r) bias(0, r) = all.row(r)[width];
  }
}

}  // namespace dbn
