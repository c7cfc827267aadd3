#include <dbn/layers/boltzmann/machine_learner.hpp>

#include <numeric>

#include <dbn/layers/density/rungs.hpp>

namespace dbn {
namespace {

using Algorithm = PretrainSettings::Algorithm;

std::string particles_name(Index vertex) { return "#particles" + std::to_string(vertex); }

// Adam would undo it. And centering counts a lateral block's diagonal in, which shifts the optimum
// unless s^2 follows from s.
bool can_centre(const Machine& machine, Optimizer optimizer) {
  return optimizer == Optimizer::sgd && std::ranges::none_of(machine.blocks, [](const auto& entry) {
           const dbn_traits& traits = entry.second.units.units().type.traits;
           return entry.second.lateral && traits.support == DBN_DISCRETE && traits.levels > 2;
         });
}

}  // namespace

MachineLearner::MachineLearner(const Pretraining& task, const Settings& settings,
                               const Tensors& tensors)
    : task_(task),
      settings_(settings),
      machine_(task.graph, tensors, task.precision, settings.chains.learning.optimizer) {
  std::vector<UnitBlock*> units;
  for (auto& [vertex, block] : machine_.blocks) {
    const Vertex& at = task.graph[vertex];
    sides_[vertex] = {std::ssize(units), at.block && has_missing_cells(at, task.data),
                      LeftMatrix(task.precision), RightMatrix(task.precision)};
    units.push_back(&block.units);
    if (tensors.contains(particles_name(vertex)))
      particles_[vertex] = tensors.at(particles_name(vertex));
  }
  std::vector<Centering::Pair> pairs;
  pairs.reserve(machine_.edges.size());
  for (const Machine::Edge& edge : machine_.edges)
    pairs.emplace_back(sides_[edge.from].number, sides_[edge.to].number);
  if (settings.chains.centering && can_centre(machine_, settings.chains.learning.optimizer))
    centering_.emplace(units, pairs, tensors);
}

Clamps MachineLearner::observe(std::span<const Index> rows) const {
  Clamps clamps;
  for (const Index vertex : task_.graph.inputs()) {
    const Vertex& input = task_.graph[vertex];
    Clamp& clamp = clamps[vertex] = {input_values(input, task_.data, rows)};
    if (sides_.at(vertex).has_holes) clamp.known = known_cells(input, task_.data, rows);
    for (Index r = 0; r < std::ssize(rows) && input.is_target(); ++r) {
      const std::vector<Index>& classes = task_.targets->classes;
      if (rows[r] < std::ssize(classes) && classes[rows[r]] >= 0)
        clamp.give_class(r, classes[rows[r]]);
    }
  }
  return clamps;
}

double MachineLearner::learn(std::span<const Index> rows, const Update& update) {
  const Index count = std::ssize(rows), depth = round_up(count, 2) + count;
  for (auto& [vertex, side] : sides_) {
    side.left.reshape(task_.graph[vertex].units.width, depth);
    side.right.reshape(depth, task_.graph[vertex].units.width);
    machine_.blocks.at(vertex).units.clear_gradient(count);
  }
  if (centering_) centering_->start(count);
  const bool with_own_parameters = update.done >= settings_.chains.variance_warmup;

  data_.hold(observe(rows));
  data_.settle(settings_.data_steps, settings_.mean_field ? DrawKey() : update.key / "data");
  const double loss = update.measured ? reconstruction_error() : 0;
  note(false, with_own_parameters);
  start_chains();
  if (settings_.chains.algorithm == Algorithm::tempering) climb_ladder(update);
  run_chains(update.key / "model");
  note(true, with_own_parameters);
  update_parameters(update.step);
  return loss;
}

double MachineLearner::reconstruction_error() const {
  double sum = 0;
  for (const Index vertex : task_.graph.inputs()) {
    const Tiling tiling = machine_.blocks.at(vertex).tiling(data_.rows());
    std::vector<double> errors(tiling.count());
    data_.field(vertex, [&](const Tile& tile) {
      const ScratchTile state(tile);
      read_block(data_.states().at(vertex), state);
      machine_.units(vertex).mean(tile, tile);
      errors[tiling.number(tile)] = squared_distance(tile, state);
    });
    sum = std::accumulate(errors.begin(), errors.end(), sum);
  }
  return sum;
}

// Persistent chains start afresh when a batch is larger than any before.
void MachineLearner::start_chains() {
  const PretrainSettings& chains = settings_.chains;
  const Index copies = chains.algorithm == Algorithm::tempering ? chains.temperatures : 1;
  for (const auto& [vertex, state] : data_.states()) {
    Tensor& particles = particles_[vertex];
    if (chains.algorithm != Algorithm::cd && particles.rows >= copies * state.rows) continue;
    particles = {};
    for (Index copy = 0; copy < copies; ++copy) append_rows(particles, state);
  }
}

void MachineLearner::climb_ladder(const Update& update) {
  const Index temperatures = settings_.chains.temperatures;
  const Rungs rungs{temperatures, particles_.begin()->second.rows / temperatures};
  ladder_.start(temperatures * rungs.rows, particles_);
  ladder_.temper_couplings(rungs.betas());
  ladder_.sweep(update.key / "ladder");
  particles_ = ladder_.states();
  std::vector<double> gains(ladder_.rows());
  ladder_.add_couplings(row_range(0, task_.graph.size()), 1, gains);
  rungs.exchange(gains, update.step.number, update.key / "swap", [&](Index cold, Index hot) {
    for (auto& entry : particles_)
      std::ranges::swap_ranges(entry.second.row(cold), entry.second.row(hot));
  });
}

void MachineLearner::run_chains(RandomKey key) {
  model_.start(data_.rows(), particles_);
  for (const Index vertex : machine_.outer) outer_means_[vertex] = model_.states().at(vertex);
  for (Index step = 1; step < settings_.chains.steps; ++step) model_.sweep(key / step);
  model_.sweep(key, [&](Index vertex, const Drawn& drawn) {
    if (outer_means_.contains(vertex)) write_block(drawn.mean, outer_means_.at(vertex));
  });
  for (const auto& [vertex, state] : model_.states()) {
    std::ranges::copy(state.values, particles_.at(vertex).values.begin());
  }
}

// Hidden units keep their own parameters: a variance there would only rescale their couplings.
void MachineLearner::note(bool model, bool with_own_parameters) {
  const float sign = model ? -1 : 1;
  const Index first_depth = model ? round_up(data_.rows(), 2) : 0;
  for (const auto& entry : (model ? model_ : data_).states()) {
    const Index vertex = entry.first;
    Side& side = sides_.at(vertex);
    UnitBlock& units = machine_.blocks.at(vertex).units;
    const bool own = with_own_parameters && units.has_parameters() && task_.graph[vertex].block;
    const Tensor& values =
        model && outer_means_.contains(vertex) ? outer_means_.at(vertex) : entry.second;
    for_each_tile(units.tiling(data_.rows()), 0, [&](const Tile& tile) {
      if (own) {
        read_block(entry.second, tile);
        units.add_energy_gradient(tile, -sign);
      }
      read_block(values, tile);
      if (centering_) centering_->note(side.number, model, tile);
      side.left.store_transposed(tile, first_depth);
      copy_scaled(tile, sign, tile);
      side.right.store(tile, first_depth);
      units.add_bias_gradient(tile, 1);
    });
  }
}

void MachineLearner::update_parameters(Step step) {
  step.gradient_scale = -step.gradient_scale;  // the statistics point up the likelihood
  if (centering_) centering_->correct_biases(1);
  for (Machine::Edge& edge : machine_.edges) {
    const Side &from = sides_.at(edge.from), &to = sides_.at(edge.to);
    std::vector<Term> terms{{from.left, to.right}};
    if (centering_) terms.push_back(centering_->weight_term({from.number, to.number}));
    if (edge.from != edge.to) {
      edge.weights.learn(terms, step);
      continue;
    }
    Lateral& lateral = *machine_.blocks.at(edge.to).lateral;
    edge.weights.learn(terms, step,
                       [&](const Tile& gradient) { lateral.clear_diagonal(gradient); });
    lateral.refresh(edge.weights);
  }
  for (auto& entry : machine_.blocks) entry.second.units.learn(step);
}

Tensors MachineLearner::save(Saving saving) const {
  Tensors tensors;
  machine_.save(tensors, saving);
  if (saving == Saving::model) return tensors;
  for (const auto& [vertex, state] : particles_) tensors[particles_name(vertex)] = state;
  if (centering_) centering_->save(tensors);
  return tensors;
}

}  // namespace dbn
