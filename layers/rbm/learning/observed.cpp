#include <dbn/layers/rbm/learning/observed.hpp>

#include <algorithm>
#include <cmath>

namespace dbn {

Observed::Observed(const Pretraining& task, const Rbm& rbm, Source& source, Index missing_steps)
    : task_(task),
      rbm_(rbm),
      source_(source),
      signal_list_(source.signals().begin(), source.signals().end()),
      gibbs_(rbm) {
  // Without an energy the chain has no distribution to settle on.
  const bool can_infer = missing_steps > 0 && !rbm.type_without_energy();
  for (Index part = 0; part < rbm.parts(); ++part) {
    const Vertex& parent = task.graph[task.graph[task.vertex].parents[part]];
    if (!parent.is_target()) {
      const bool dense_input = parent.block && !sparse(part) && !parent.units.type.counts();
      if (!can_infer || !dense_input || !has_missing_cells(parent, task.data)) continue;
      missing_steps_ = missing_steps;
    }
    latent_[part] = {.block = *parent.block, .signal = {LeftMatrix(rbm.visible_precision(part))}};
    signal_list_[part] = &latent_[part].signal;
  }
  if (rbm.label_part) posterior_.emplace(rbm);
}

void Observed::read(std::span<const Index> rows, RandomKey key, Source::Take take) {
  const Index count = std::ssize(rows);
  for (auto& [part, latent] : latent_) {
    latent.clamp.values = latent.clamp.known = Tensor(count, rbm_.visible[part].units().width);
  }
  source_.read(rows, [&](Index part, const Tile& tile) {
    const auto latent = latent_.find(part);
    if (latent == latent_.end()) return take(part, tile);
    write_block(tile, latent->second.clamp.values);
    const ScratchTile known(tile);
    task_.data.read_known(latent->second.block, rows, known);
    write_block(known, latent->second.clamp.known);
  });
  if (posterior_) put_in_labels(rows);
  for (auto& [part, latent] : latent_)
    latent.signal.hold(latent.clamp.values, rbm_.visible[part].units());
  if (missing_steps_ > 0) sample_missing(count, key);

  if (posterior_) {
    posterior_->infer(signals(), count);
    Latent& label = latent_.at(*rbm_.label_part);
    for (Index r = 0; r < count; ++r) {
      if (labels_[r] < 0)
        std::ranges::copy(posterior_->probabilities().row(r), label.clamp.values.row(r).begin());
    }
  }
  for (auto& entry : latent_) {
    for_each_tile(rbm_.visible[entry.first].tiling(count), 0, [&](const Tile& tile) {
      read_block(entry.second.clamp.values, tile);
      entry.second.signal.dense.store(tile);
      take(entry.first, tile);
    });
  }
}

double Observed::label_loss() const {
  double loss = 0;
  for (Index r = 0; r < std::ssize(labels_); ++r) {
    if (labels_[r] >= 0)
      loss -= std::log(std::max(posterior_->probabilities()(r, labels_[r]), 1e-37F));
  }
  return loss;
}

void Observed::put_in_labels(std::span<const Index> rows) {
  const std::vector<Index>& classes = task_.targets->classes;
  Clamp& clamp = latent_.at(*rbm_.label_part).clamp;
  labels_.clear();
  for (Index r = 0; r < std::ssize(rows); ++r) {
    labels_.push_back(rows[r] < std::ssize(classes) ? classes[rows[r]] : -1);
    if (labels_[r] >= 0) clamp.give_class(r, labels_[r]);
  }
}

void Observed::sample_missing(Index rows, RandomKey key) {
  gibbs_.start(rows, bias_scales(signals()));
  for (Index step = 0; step < missing_steps_; ++step) {
    gibbs_.up(signals(), key / "up" / step, [](const Drawn&) {});
    for (auto& entry : latent_) {
      gibbs_.down(entry.first, key / "down" / step, [&](const Drawn& visible) {
        entry.second.clamp.apply(visible.state);
        write_block(visible.state, entry.second.clamp.values);
        entry.second.signal.dense.store(visible.state);
      });
    }
  }
}

}  // namespace dbn
