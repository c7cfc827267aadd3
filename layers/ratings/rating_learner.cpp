#include <dbn/layers/ratings/rating_learner.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <dbn/compute/threads.hpp>
#include <dbn/compute/tile_math.hpp>

namespace dbn {

RatingLearner::RatingLearner(RatingRbm rbm, std::span<const Rating> ratings,
                             std::span<const Rating> held_out, Index steps)
    : rbm_(std::move(rbm)), ratings_(ratings), held_out_(held_out), steps_(steps) {}

double RatingLearner::learn(std::span<const Index> rows, const Update& update) {
  const Index count = std::ssize(rows);
  std::vector<Entry> entries;
  std::vector<Index> starts;
  for (Index r = 0; r < count; ++r) {
    starts.push_back(std::ssize(entries));
    for (const Rating& rating : ratings_of(ratings_, rows[r])) {
      entries.push_back(
          {rating.column, rating.level, static_cast<std::int32_t>(r), std::ssize(entries)});
    }
  }
  hidden_means_.resize(2 * count * rbm_.hidden_row().stride);
  const Tile all_levels = rbm_.visible_rows(std::ssize(entries));
  model_levels_.resize(all_levels.floats());
  std::vector<double> losses(count);
  parallel_jobs(count, [&](Index r) {
    const std::span<const Rating> ratings = ratings_of(ratings_, rows[r]);
    const Tile levels = rbm_.visible_rows(std::ssize(ratings))
                            .at(model_levels_.data() + starts[r] * all_levels.stride);
    losses[r] = run_chain(ratings, r, levels, update.key / r);
  });

  Step step = update.step;
  step.gradient_scale = -step.gradient_scale;  // the statistics point up the likelihood
  std::ranges::stable_sort(entries, {}, &Entry::column);
  std::vector<std::span<const Entry>> columns;
  for (auto at = entries.begin(); at != entries.end(); at += std::ssize(columns.back())) {
    columns.emplace_back(
        at, std::ranges::upper_bound(at, entries.end(), at->column, {}, &Entry::column));
  }
  parallel_ranges(std::ssize(columns), [&](Index begin, Index end) {
    for (Index c = begin; c < end; ++c) update_column(columns[c], step);
  });
  rbm_.hidden.clear_gradient(1);
  for (Index r = 0; r < count; ++r) {
    for (const bool model : {false, true})
      rbm_.hidden.add_bias_gradient(hidden_means(r, model), model ? -1 : 1);
  }
  rbm_.hidden.learn(step);
  return std::accumulate(losses.begin(), losses.end(), 0.0) * count / std::ssize(entries);
}

// Leaves the last step's visible means in `levels`.
double RatingLearner::run_chain(std::span<const Rating> ratings, Index row, const Tile& levels,
                                RandomKey key) {
  const ScratchTile field(rbm_.hidden_row()), state(rbm_.hidden_row()), drawn(levels);
  Tile means = hidden_means(row, false);
  rbm_.hidden_field(ratings, field);
  rbm_.hidden.mean(field, means);
  double loss = 0;
  for (Index step = 1; step <= steps_; ++step) {
    rbm_.hidden.sample(field, means, key / "up" / step, state);
    rbm_.probabilities(ratings, state, levels);
    for (Index i = 0; i < levels.rows && step == 1; ++i)
      loss -= std::log(std::max(levels.row(i)[ratings[i].level], 1e-37F));
    if (step < steps_) rbm_.softmax().sample(levels, levels, key / "down" / step, drawn);
    rbm_.hidden_field(ratings, step < steps_ ? drawn : levels, field);
    means = hidden_means(row, true);
    rbm_.hidden.mean(field, means);
  }
  // A constant last unit, whose weights are the visible biases.
  for (const bool model : {false, true}) {
    const Tile stored = hidden_means(row, model);
    std::fill(stored.data + stored.columns, stored.row(1), 0.0F);
    stored.data[stored.columns] = 1;
  }
  return loss;
}

void RatingLearner::update_column(std::span<const Entry> entries, const Step& step) {
  Tile shape = rbm_.block(entries.front().column);
  ++shape.columns;
  const ScratchTile gradient(shape);
  std::fill_n(gradient.data, gradient.floats(), 0.0F);
  const Index level_stride = rbm_.visible_rows(1).stride;
  for (const Entry& entry : entries) {
    add_bias(gradient, hidden_means(entry.row, true).data,
             {&model_levels_[entry.number * level_stride], rbm_.level_values().size()});
  }
  copy_scaled(gradient, -1, gradient);
  for (const Entry& entry : entries) {
    add_bias({gradient.row(entry.level), 1, gradient.columns, gradient.stride},
             hidden_means(entry.row, false).data);
  }
  rbm_.learn(entries.front().column, gradient, step);
}

std::optional<Validation> RatingLearner::validate() {
  if (held_out_.empty()) return std::nullopt;
  std::vector<double> squares(held_out_.back().row + 1);
  parallel_ranges(std::ssize(squares), [&](Index begin, Index end) {
    const ScratchTile means(rbm_.hidden_row());
    for (Index row = begin; row < end; ++row) {
      const std::span<const Rating> tested = ratings_of(held_out_, row);
      if (tested.empty()) continue;
      rbm_.infer(ratings_of(ratings_, row), means);
      const std::vector<float> expected = rbm_.expect(tested, means);
      for (std::size_t i = 0; i < tested.size(); ++i)
        squares[row] += std::pow(expected[i] - rbm_.level_values()[tested[i].level], 2);
    }
  });
  const double rmse =
      std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0) / held_out_.size());
  return Validation{rmse, rmse};
}

Tensors RatingLearner::save(Saving saving) const {
  Tensors tensors;
  rbm_.save(tensors, saving);
  return tensors;
}

}  // namespace dbn
