#include <dbn/layers/boltzmann/machine_density.hpp>

#include <cmath>

#include <dbn/layers/density/energy_terms.hpp>
#include <dbn/layers/density/independent.hpp>

namespace dbn {
namespace {

// Always as many, so that a row's result does not depend on its batch.
constexpr Index inference_steps = 30;

class MachineSampler : public Sampler {
 public:
  MachineSampler(const MachineDensity& density, Clamps clamps)
      : graph_(density.machine().graph), chains_(density.machine()) {
    Values start;
    for (const auto& [vertex, clamp] : clamps) start[vertex] = clamp.values;
    density.infer(start);
    bases_ = base_biases(density.machine(), start);
    for (const Index vertex : graph_.hidden()) {
      const Tensor& means = start.at(vertex);
      clamps[vertex] = {means, Tensor(means.rows, means.columns)};
    }
    chains_.hold(std::move(clamps));
  }

  void anneal(float share) override { chains_.temper(share, bases_); }
  void temper(float beta) override {
    for (const auto& entry : bases_) {
      if (beta != 1) require_temperable(graph_[entry.first]);
    }
    chains_.temper(beta);
  }
  void step(RandomKey key) override { chains_.sweep(key); }
  void step(RandomKey key, Tap tap) override {
    chains_.sweep(key, [&](Index vertex, const Drawn& drawn) {
      if (graph_[vertex].block) tap(vertex, drawn);
    });
  }

 private:
  const Graph& graph_;
  Chains chains_;
  std::map<Index, Buffer> bases_;
};

// The inputs, with the target unknown.
Clamps held_inputs(const Graph& graph, const Values& values) {
  Clamps clamps;
  for (const Index vertex : graph.inputs()) {
    const Tensor& input = values.at(vertex);
    clamps[vertex] = {input,
                      graph[vertex].is_target() ? Tensor(input.rows, input.columns) : Tensor()};
  }
  return clamps;
}

}  // namespace

void MachineDensity::infer(Values& values) const {
  Chains chains(machine_);
  chains.hold(held_inputs(machine_.graph, values));
  chains.settle(inference_steps, {});
  values = chains.states();
}

Values MachineDensity::reconstruct(const Values& inferred) const {
  Chains chains(machine_);
  chains.start(inferred.begin()->second.rows, inferred);
  Values means;
  for (const Index vertex : machine_.graph.inputs()) {
    if (machine_.graph[vertex].is_target()) continue;
    Tensor& mean = means[vertex] = inferred.at(vertex);
    chains.field(vertex, [&](const Tile& tile) {
      machine_.units(vertex).mean(tile, tile);
      write_block(tile, mean);
    });
  }
  return means;
}

// A free block with the mean m of the field x has  <U> - entropy = x.m - A(x).
std::vector<double> MachineDensity::bound(Clamps held) const {
  Chains chains(machine_);
  chains.hold(std::move(held));
  std::map<Index, RowTotals> totals;
  for (const Index vertex : machine_.graph.hidden()) {
    totals.emplace(vertex, machine_.blocks.at(vertex).tiling(chains.rows()));
  }
  chains.settle(inference_steps, {}, [&](Index vertex, const Drawn& drawn) {
    double* sums = totals.at(vertex).of(drawn.mean);
    machine_.units(vertex).add_log_normaliser(drawn.field, sums);
    add_row_products(drawn.field, drawn.mean, -1, sums);
    add_row_dots(drawn.mean, machine_.units(vertex).bias(), 1, sums);
  });
  std::vector<double> energies(chains.rows());
  for (const auto& entry : totals) entry.second.add_to(energies, -1);
  for (const Index vertex : machine_.graph.inputs()) {
    add_own_terms(machine_.units(vertex), chains.states().at(vertex), {}, {}, energies);
  }
  chains.add_couplings(row_range(0, machine_.graph.size()), -1, energies);
  return energies;
}

std::vector<std::vector<double>> MachineDensity::class_scores(const Values& inputs) const {
  Clamps held = held_inputs(machine_.graph, inputs);
  const auto target = std::ranges::find_if(
      held, [&](const auto& entry) { return machine_.graph[entry.first].is_target(); });
  const bool labelled = target != held.end();
  std::vector<std::vector<double>> scores(inputs.begin()->second.rows);
  for (Index label = 0; label < (labelled ? target->second.values.columns : 1); ++label) {
    for (Index r = 0; r < std::ssize(scores) && labelled; ++r) target->second.give_class(r, label);
    const std::vector<double> energies = bound(held);
    for (std::size_t r = 0; r < scores.size(); ++r) scores[r].push_back(-energies[r]);
  }
  return scores;
}

std::vector<double> MachineDensity::free_energy(const Values& inputs) const {
  std::vector<double> energies;
  for (const std::vector<double>& scores : class_scores(inputs))
    energies.push_back(-log_sum_exp(scores));
  return energies;
}

Tensor MachineDensity::label_probabilities(Values inputs) const {
  Tensor probabilities;
  for (const std::vector<double>& scores : class_scores(inputs)) {
    const double total = log_sum_exp(scores);
    for (const double score : scores) probabilities.values.push_back(std::exp(score - total));
    probabilities.columns = std::ssize(scores);
    ++probabilities.rows;
  }
  return probabilities;
}

std::unique_ptr<Sampler> MachineDensity::sampler(Clamps clamps, bool /*columns_known*/,
                                                 std::string_view /*purpose*/) const {
  return std::make_unique<MachineSampler>(*this, std::move(clamps));
}

std::map<Index, Buffer> base_biases(const Machine& machine, const Values& typical) {
  Chains chains(machine);
  chains.start(typical.begin()->second.rows, typical);
  std::map<Index, Buffer> bases;
  for (const auto& entry : typical) {
    bases[entry.first] =
        independent_bias(machine.units(entry.first), entry.second,
                         [&](TileFunction take) { chains.field(entry.first, take); });
  }
  return bases;
}

}  // namespace dbn
