#include <dbn/layers/rbm/learning/contrastive.hpp>

#include <numeric>

namespace dbn {
namespace {

const std::string chains_name = "#chains";

// The parts, and then the hidden side.
Centering centering_of(Rbm& rbm, const Tensors& tensors) {
  std::vector<UnitBlock*> sides;
  std::vector<Centering::Pair> pairs;
  for (Index p = 0; p < rbm.parts(); ++p) {
    sides.push_back(&rbm.visible[p]);
    pairs.emplace_back(p, rbm.parts());
  }
  sides.push_back(&rbm.hidden.units);
  return {sides, pairs, tensors};
}

// int8 needs a range on every side. A label part has none, nor has the gradient that comes with it.
Precision statistics_precision(const Rbm& rbm, const PretrainSettings& settings, Precision wanted) {
  bool fits = rbm.hidden_precision() == wanted &&
              2 * settings.learning.batch.value_or(0) <= most_int8_depth;
  for (Index p = 0; p < rbm.parts(); ++p) fits &= rbm.visible_precision(p) == wanted;
  return fits ? wanted : floating(wanted);
}

}  // namespace

Contrastive::Contrastive(const Pretraining& task, const PretrainSettings& settings, Source& source,
                         const Tensors& tensors)
    : settings_(settings),
      rbm_(task.graph, task.vertex, tensors, task.precision, settings.learning.optimizer),
      observed_(task, rbm_, source, settings.missing_steps),
      gibbs_(rbm_),
      stacked_hidden_(statistics_precision(rbm_, settings, task.precision),
                      1 + (settings.sparsity_target > 0 ? settings.sparsity_cost : 0)) {
  const bool one_step = !persistent() && settings.steps == 1;
  for (const UnitBlock& part : rbm_.visible) {
    const bool mean_will_do = one_step && part.units().type.has(DBN_MEAN_RECONSTRUCTS);
    parts_.push_back({.sampled = settings.sample_visible.value_or(!mean_will_do),
                      .stacked = LeftMatrix(stacked_hidden_.precision())});
  }
  if (tensors.contains(chains_name)) chains_ = tensors.at(chains_name);
  if (settings.algorithm == PretrainSettings::Algorithm::tempering) {
    ladder_.emplace(rbm_, settings.temperatures);
  }
  if (settings.centering) centering_ = centering_of(rbm_, tensors);
  if (settings.sparsity_target > 0) sparsity_.emplace(settings, rbm_.hidden_width(), tensors);
  if (rbm_.label_part && settings.objective != PretrainSettings::Objective::generative) {
    discriminative_.emplace(rbm_);
    const bool hybrid = settings.objective == PretrainSettings::Objective::hybrid;
    generative_weight_ = hybrid ? settings.generative_weight : 0;
  }
}

double Contrastive::learn(std::span<const Index> rows, const Update& update, Source::Take fantasy) {
  const bool measured = update.measured && !rbm_.label_part;
  learns_own_parameters_ = update.done >= settings_.variance_warmup;
  gibbs_.dither = Dither::drawn(update.key / "visible dither");
  hidden_dither_ = Dither::drawn(update.key / "hidden dither");
  prepare(std::ssize(rows));
  observed_.read(rows, update.key / "missing", [&](Index part, const Tile& tile) {
    if (measured) copy_scaled(tile, 1, parts_[part].data.at(tile));
    note_visible(part, false, tile);
  });
  gibbs_.start(std::ssize(rows), bias_scales(observed_.signals()));
  if (discriminative_) discriminative_->start(observed_);
  observe_hidden(update.key / "data");
  if (generative_weight_ > 0) {
    if (persistent()) resume_chains(update, measured);
    run_chains(update.key, measured && !persistent(), fantasy);
  }
  update_parameters(update.step);

  double loss = rbm_.label_part ? observed_.label_loss() : 0;
  for (const Part& part : parts_)
    loss = std::accumulate(part.errors.begin(), part.errors.end(), loss);
  return loss;
}

void Contrastive::prepare(Index rows) {
  const Index depth = model_depth(rows) + rows;
  stacked_hidden_.reshape(depth, rbm_.hidden_width());
  rbm_.hidden.units.clear_gradient(rows);
  for (Index p = 0; p < rbm_.parts(); ++p) {
    const Units& units = rbm_.visible[p].units();
    parts_[p].stacked.reshape(units.width, observed_.sparse(p) ? rows : depth);
    parts_[p].data.reshape(rows, units.width);
    parts_[p].errors.assign(units.tiling(rows).count(), 0);
    rbm_.visible[p].clear_gradient(rows);
  }
  if (centering_) centering_->start(rows);
  if (sparsity_) sparsity_->start(rows);
}

void Contrastive::observe_hidden(RandomKey key) {
  // Chains start afresh when a batch is larger than any before. On one process that is the first.
  const Index copies = ladder_ ? settings_.temperatures : 1;
  const bool starts_chains = persistent() && chains_.rows < copies * gibbs_.rows();
  if (starts_chains) chains_ = Tensor(copies * gibbs_.rows(), rbm_.hidden_width());
  gibbs_.up(observed_.signals(), key, [&](const Drawn& hidden) {
    for (Index copy = 0; copy < copies && starts_chains; ++copy) {
      write_block(hidden.state, chains_, copy * gibbs_.rows());
    }
    note_hidden(false, hidden);
  });
}

void Contrastive::resume_chains(const Update& update, bool measured) {
  for (Index p = 0; p < rbm_.parts() && measured; ++p) {
    gibbs_.down(p, {}, [&](const Drawn& visible) { note_error(p, visible.mean); });
  }
  if (ladder_) {
    ladder_->step(chains_, bias_scales(observed_.signals()), update.step.number,
                  update.key / "ladder");
  }
  gibbs_.set_hidden(chains_);
}

void Contrastive::run_chains(RandomKey key, bool measured, Source::Take fantasy) {
  for (Index step = 1; step <= settings_.steps; ++step) {
    const bool last = step == settings_.steps;
    for (Index p = 0; p < rbm_.parts(); ++p) {
      const auto visible_key = parts_[p].sampled ? DrawKey(key / "down" / step) : std::nullopt;
      gibbs_.down(p, visible_key, [&](const Drawn& visible) {
        if (measured && step == 1) note_error(p, visible.mean);
        if (!last) return;
        note_visible(p, true, visible.state);
        fantasy(p, visible.state);
      });
    }
    const bool sampled = !last || persistent() || rbm_.hidden.units.has_parameters();
    gibbs_.up(sampled ? DrawKey(key / "up" / step) : std::nullopt, [&](const Drawn& hidden) {
      if (!last) return;
      if (persistent()) write_block(hidden.state, chains_);
      note_hidden(true, hidden);
    });
  }
}

void Contrastive::note_visible(Index part, bool model, const Tile& state) {
  const bool sparse = observed_.sparse(part);
  if (model || !sparse)
    parts_[part].stacked.store_transposed(state, model && !sparse ? model_depth() : 0,
                                          gibbs_.dither);
  if (centering_) centering_->note(part, model, state);
  const float weight = model ? -generative_weight_ : generative_weight_;
  UnitBlock& units = rbm_.visible[part];
  units.add_bias_gradient(state, weight);
  if (learns_own_parameters_)
    units.add_energy_gradient(state, -weight, observed_.signals()[part]->counts);
}

// Turns hidden.mean into this phase's gradient by the hidden field.
void Contrastive::note_hidden(bool model, const Drawn& hidden) {
  const float weight = model ? -generative_weight_ : generative_weight_;
  if (centering_) centering_->note(rbm_.parts(), model, hidden.mean);
  if (sparsity_ && !model) sparsity_->push(hidden.mean);
  rbm_.hidden.units.add_energy_gradient(hidden.state, -weight);
  if (weight != 1) copy_scaled(hidden.mean, weight, hidden.mean);
  if (discriminative_ && !model)
    discriminative_->add_field_gradient(observed_.posterior(), hidden.mean);
  rbm_.hidden.units.add_bias_gradient(hidden.mean, 1, bias_scales(observed_.signals()));
  stacked_hidden_.store(hidden.mean, model ? model_depth() : 0, hidden_dither_);
}

void Contrastive::note_error(Index part, const Tile& mean) {
  parts_[part].errors[rbm_.visible[part].tiling(gibbs_.rows()).number(mean)] =
      squared_distance(mean, parts_[part].data.at(mean));
}

void Contrastive::update_parameters(Step step) {
  step.gradient_scale = -step.gradient_scale;  // the statistics point up the likelihood
  if (centering_) centering_->correct_biases(generative_weight_);
  if (sparsity_) sparsity_->finish();
  for (Index p = 0; p < rbm_.parts(); ++p) {
    Part& part = parts_[p];
    std::vector<Term> terms{
        {part.stacked, stacked_hidden_, observed_.sparse(p) ? model_depth() : 0}};
    if (observed_.sparse(p)) {
      observed_.signals()[p]->sparse->transpose_into(part.sparse_data);
      terms.emplace_back(part.sparse_data, stacked_hidden_);
    }
    if (centering_) terms.push_back(centering_->weight_term({p, rbm_.parts()}));
    if (discriminative_ && p == rbm_.label_part) terms.push_back(discriminative_->label_term());
    rbm_.hidden.weights[p].learn(terms, step);
    rbm_.visible[p].learn(step);
  }
  rbm_.hidden.units.learn(step);
}

Tensors Contrastive::save(Saving saving) const {
  Tensors tensors;
  rbm_.save(tensors, saving);
  if (saving == Saving::model) return tensors;
  tensors[chains_name] = chains_;
  if (centering_) centering_->save(tensors);
  if (sparsity_) sparsity_->save(tensors);
  return tensors;
}

}  // namespace dbn
