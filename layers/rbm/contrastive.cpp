#include <dbn/layers/rbm/contrastive.hpp>

#include <numeric>

#include <dbn/compute/tile_math.hpp>

namespace dbn {
namespace {

constexpr float activity_memory = 0.9F;
const std::string chains_name = "#chains";
const std::string activity_name = "#activity";

}  // namespace

Contrastive::Contrastive(const Pretraining& task, const PretrainSettings& settings, Feed& feed,
                         const Tensors& tensors)
    : settings_(settings),
      feed_(feed),
      rbm_(task.graph, task.vertex, tensors, task.precision, settings.learning.optimizer),
      gibbs_(rbm_, task.precision),
      stacked_hidden_(task.precision),
      errors_(rbm_.parts()),
      activity_(1, rbm_.hidden_width(), settings.sparsity_target) {
  const bool one_step = !persistent() && settings.steps == 1;
  for (const Index parent : task.graph[task.vertex].parents) {
    const bool mean_will_do = one_step && task.graph[parent].units.type.has(DBN_MEAN_RECONSTRUCTS);
    parts_.push_back({.sparse = task.graph.sparse(parent),
                      .sampled = settings.sample_visible.value_or(!mean_will_do),
                      .stacked = LeftMatrix(task.precision)});
  }
  if (tensors.contains(chains_name)) chains_ = tensors.at(chains_name);
  if (tensors.contains(activity_name)) activity_ = tensors.at(activity_name);
}

double Contrastive::learn(std::span<const Index> rows, const Update& update) {
  learns_own_parameters_ = update.done >= settings_.variance_warmup;
  observe_data(rows, update);
  run_chains(update.key, update.measured);
  update_parameters(update.step);
  double error = 0;
  for (const auto& tiles : errors_) error = std::accumulate(tiles.begin(), tiles.end(), error);
  return error;
}

void Contrastive::observe_data(std::span<const Index> rows, const Update& update) {
  const Index count = std::ssize(rows), depth = round_up(count, 2) + count;
  stacked_hidden_.reshape(depth, rbm_.hidden_width());
  rbm_.hidden.units.clear_gradient(count);
  for (Index p = 0; p < rbm_.parts(); ++p) {
    const Units& units = rbm_.visible[p].units();
    parts_[p].stacked.reshape(units.width, parts_[p].sparse ? count : depth);
    parts_[p].data.reshape(count, units.width);
    errors_[p].assign(units.tiling(count).count(), 0);
    rbm_.visible[p].clear_gradient(count);
  }

  feed_.read(rows, [&](Index p, const Tile& tile) {
    if (!parts_[p].sparse) parts_[p].stacked.store_transposed(tile);
    if (update.measured) copy_scaled(tile, 1, parts_[p].data.at(tile));
    note_visible(p, tile, 1);
  });
  gibbs_.start(count, feed_.signals());

  const bool starts_chains = persistent() && chains_.rows == 0;
  if (starts_chains)
    chains_ = Tensor(count, rbm_.hidden_width());  // the first batch is the largest
  if (settings_.sparsity_target > 0) track_activity();
  gibbs_.up(feed_.signals(), update.key / "data", [&](const Drawn& hidden) {
    if (starts_chains) write_block(hidden.state, chains_);
    if (settings_.sparsity_target > 0) {
      write_block(hidden.mean, batch_activity_);
      add_bias(hidden.mean, sparsity_push_.data());
    }
    note_hidden(hidden, 1);
  });
}

// The data's hidden means are pushed by cost (target - activity), for weights and biases alike.
void Contrastive::track_activity() {
  batch_activity_ = Tensor(gibbs_.rows(), rbm_.hidden_width());
  sparsity_push_.resize(round_up(rbm_.hidden_width(), line_floats));
  for (Index c = 0; c < activity_.columns; ++c) {
    sparsity_push_[c] = settings_.sparsity_cost * (settings_.sparsity_target - activity_(0, c));
  }
}

void Contrastive::note_visible(Index part, const Tile& state, float sign) {
  UnitBlock& units = rbm_.visible[part];
  units.add_bias_gradient(state, sign);
  if (learns_own_parameters_)
    units.add_energy_gradient(state, -sign, feed_.signals()[part]->counts);
}

// Leaves hidden.mean multiplied by `sign`.
void Contrastive::note_hidden(const Drawn& hidden, float sign) {
  rbm_.hidden.units.add_energy_gradient(hidden.state, -sign);
  if (sign < 0) copy_scaled(hidden.mean, sign, hidden.mean);
  rbm_.hidden.units.add_bias_gradient(hidden.mean, 1, bias_scales(feed_.signals()));
  stacked_hidden_.store(hidden.mean, sign < 0 ? model_depth() : 0);
}

void Contrastive::note_error(Index part, const Tile& mean) {
  errors_[part][rbm_.visible[part].tiling(gibbs_.rows()).number(mean)] =
      squared_distance(mean, parts_[part].data.at(mean));
}

void Contrastive::run_chains(RandomKey key, bool measured) {
  if (persistent()) {
    for (Index p = 0; p < rbm_.parts() && measured; ++p) {
      gibbs_.down(p, {}, [&](const Drawn& visible) { note_error(p, visible.mean); });
    }
    for_each_tile(rbm_.hidden.units.tiling(gibbs_.rows()), 0, [&](const Tile& tile) {
      read_block(chains_, tile);
      gibbs_.hidden().store(tile);
    });
  }
  for (Index step = 1; step <= settings_.steps; ++step) {
    const bool last = step == settings_.steps;
    for (Index p = 0; p < rbm_.parts(); ++p) {
      const auto visible_key = parts_[p].sampled ? Gibbs::Key(key / "down" / step) : std::nullopt;
      gibbs_.down(p, visible_key, [&](const Drawn& visible) {
        if (measured && step == 1 && !persistent()) note_error(p, visible.mean);
        if (!last) return;
        parts_[p].stacked.store_transposed(visible.state, parts_[p].sparse ? 0 : model_depth());
        note_visible(p, visible.state, -1);
      });
    }
    const bool sampled = !last || persistent() || rbm_.hidden.units.has_parameters();
    gibbs_.up(sampled ? Gibbs::Key(key / "up" / step) : std::nullopt, [&](const Drawn& hidden) {
      if (!last) return;
      if (persistent()) write_block(hidden.state, chains_);
      note_hidden(hidden, -1);
    });
  }
}

void Contrastive::update_parameters(Step step) {
  step.gradient_scale = -step.gradient_scale;  // the statistics point up the likelihood
  for (Index p = 0; p < rbm_.parts(); ++p) {
    Part& part = parts_[p];
    std::vector<Term> terms{{part.stacked, stacked_hidden_, part.sparse ? model_depth() : 0}};
    if (part.sparse) {
      feed_.signals()[p]->sparse->transpose_into(part.sparse_data);
      terms.emplace_back(part.sparse_data, stacked_hidden_);
    }
    rbm_.hidden.weights[p].learn(terms, step);
    rbm_.visible[p].learn(step);
  }
  rbm_.hidden.units.learn(step);

  if (batch_activity_.rows == 0) return;
  for (float& activity : activity_.values) activity *= activity_memory;
  const float weight = (1 - activity_memory) / batch_activity_.rows;
  for (Index r = 0; r < batch_activity_.rows; ++r) {
    for (Index c = 0; c < activity_.columns; ++c) activity_(0, c) += weight * batch_activity_(r, c);
  }
}

Tensors Contrastive::save(Saving saving) const {
  Tensors tensors;
  rbm_.save(tensors, saving);
  if (saving == Saving::checkpoint) {
    tensors[chains_name] = chains_;
    tensors[activity_name] = activity_;
  }
  return tensors;
}

}  // namespace dbn
