#include <dbn/layers/boltzmann/machine_partition.hpp>

#include <dbn/layers/density/energy_terms.hpp>
#include <dbn/layers/density/independent.hpp>

namespace dbn {
namespace {

StateSpace inner_states(const Machine& machine) {
  StateSpace space;
  for (const Index vertex : machine.inner) space.add(machine.graph[vertex].units);
  return space;
}

// With x an outer field and b the inner biases, a step from beta to beta' gains
//   (beta' - beta) ((b - base).s + inner couplings) + A(x at beta') - A(x at beta),
// and then moves the chains by a sweep at beta'.
class MachineAnnealing {
 public:
  MachineAnnealing(const Machine& machine, const Values& typical, Index count, RandomKey key)
      : machine_(machine), bases_(base_biases(machine, typical)), chains_(machine), logs_(count) {
    chains_.start(count);
    chains_.temper(0, bases_);
    chains_.sweep(key);
    for (const auto& [vertex, base] : bases_) {
      const double log_z = independent_log_z(machine.units(vertex), base);
      for (double& log : logs_) log += log_z;
    }
  }

  void step(float before, float beta, RandomKey key) {
    chains_.temper(beta, bases_);
    chains_.add_couplings(machine_.inner, beta - before, logs_);
    for (const Index vertex : machine_.inner) gain_from_bias(vertex, beta - before);
    for (const Index vertex : machine_.outer) sum_out(vertex, before, beta, key);
    for (const Index vertex : machine_.inner) chains_.update(vertex, key, [](const Drawn&) {});
  }

  const std::vector<double>& logs() const { return logs_; }

 private:
  void gain_from_bias(Index vertex, double stride) {
    const UnitBlock& units = machine_.units(vertex);
    RowTotals totals(units.tiling(chains_.rows()));
    for_each_tile(units.tiling(chains_.rows()), 0, [&](const Tile& tile) {
      read_block(chains_.states().at(vertex), tile);
      add_row_dots(tile, units.bias(), 1, totals.of(tile));
      add_row_dots(tile, bases_.at(vertex).data(), -1, totals.of(tile));
    });
    totals.add_to(logs_, stride);
  }

  void sum_out(Index vertex, float before, float beta, RandomKey key) {
    const UnitBlock& units = machine_.units(vertex);
    const std::vector<float> befores(logs_.size(), before), betas(logs_.size(), beta);
    RowTotals gained(units.tiling(chains_.rows())), lost = gained;
    chains_.update(vertex, key, [&](const Drawn& drawn) {
      shrink_towards(drawn.field, bases_.at(vertex).data(), betas, drawn.mean);
      units.add_log_normaliser(drawn.mean, gained.of(drawn.mean));
      shrink_towards(drawn.field, bases_.at(vertex).data(), befores, drawn.mean);
      units.add_log_normaliser(drawn.mean, lost.of(drawn.mean));
    });
    gained.add_to(logs_);
    lost.add_to(logs_, -1);
  }

  const Machine& machine_;
  std::map<Index, Buffer> bases_;
  Chains chains_;
  std::vector<double> logs_;
};

}  // namespace

double exact_log_z_work(const Machine& machine) {
  double each = log_normaliser_cost * machine.graph.width();
  for (const Machine::Edge& edge : machine.edges) {
    each += machine.graph[edge.from].units.width * machine.graph[edge.to].units.width;
  }
  return inner_states(machine).work(each);
}

double exact_log_z(const Machine& machine) {
  Chains chains(machine);
  return inner_states(machine).log_sum(
      machine.graph.width(), [&](const std::vector<Tensor>& states) {
        std::vector<double> energies(states.empty() ? 1 : states.front().rows);
        Values values;
        for (std::size_t i = 0; i < states.size(); ++i) {
          values[machine.inner[i]] = states[i];
          add_own_terms(machine.units(machine.inner[i]), states[i], {}, {}, energies);
        }
        chains.start(std::ssize(energies), values);
        chains.add_couplings(machine.inner, -1, energies);
        for (const Index vertex : machine.outer) {
          const UnitBlock& units = machine.units(vertex);
          RowTotals totals(units.tiling(chains.rows()));
          chains.field(vertex, [&](const Tile& field) {
            units.add_log_normaliser(field, totals.of(field));
          });
          totals.add_to(energies, -1);
        }
        return energies;
      });
}

std::vector<double> annealed_log_z(const Machine& machine, const Values& typical,
                                   Index temperatures, Index count, RandomKey key,
                                   Observer& observer) {
  MachineAnnealing annealing(machine, typical, count, key / "start");
  const auto beta = [&](Index step) { return static_cast<float>(1.0 * step / temperatures); };
  for (Index step = 1; step <= temperatures; ++step) {
    observer.stop_if_requested();
    annealing.step(beta(step - 1), beta(step), key / step);
  }
  return annealing.logs();
}

}  // namespace dbn
