#include <dbn/layers/boltzmann/wiring.hpp>

#include <fmt/format.h>

#include <cmath>

#include <dbn/base/words.hpp>
#include <dbn/layers/boltzmann/boltzmann_layer.hpp>
#include <dbn/layers/boltzmann/lateral.hpp>
#include <dbn/layers/density/density.hpp>
#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {
namespace {

void check_machine(const Graph& graph) {
  require_modelled(graph);
  const BoltzmannLayer* layer = boltzmann_layer_of(graph);
  if (layer != nullptr && graph.hidden().size() > 1) {
    layer->where.fail(
        "a boltzmann layer must be the only hidden layer; for a deep machine, stack "
        "rbm layers and set finetune.method to dbm");
  }
  for (const Index at : graph.ancestry(graph.hidden())) {
    const Vertex& vertex = graph[at];
    if (vertex.units.type.has_energy() && !vertex.units.type.counts()) continue;
    vertex.layer->where.fail(
        fmt::format("{} cannot be part of a deep or unrestricted Boltzmann machine: {} units {}",
                    quote(vertex.name), vertex.units.type.name(),
                    vertex.units.type.counts() ? "need a row's total" : "have no energy"));
  }
}

// Two unbounded sides that are coupled need not have a distribution.
bool can_couple(const Graph& graph, Index from, Index to) {
  if (from == to) return Lateral::suits(graph[from].units);
  return std::isfinite(graph[from].units.type.traits.highest) ||
         std::isfinite(graph[to].units.type.traits.highest);
}

}  // namespace

std::vector<Coupling> couplings_of(const Graph& graph) {
  check_machine(graph);
  const BoltzmannLayer* layer = boltzmann_layer_of(graph);
  const auto wanted =
      layer != nullptr ? layer->couplings() : BoltzmannLayer::Couplings{false, false, true};
  std::vector<Coupling> couplings;
  for (const Index hidden : graph.hidden()) {
    const Vertex& vertex = graph[hidden];
    const auto add_lateral = [&](Index from, Index to) {
      if (!can_couple(graph, from, to)) return;
      couplings.push_back(
          {from, to, vertex.prefix() + "lateral/" + graph[from].prefix() + graph[to].name});
    };
    for (auto parent = vertex.parents.begin(); parent != vertex.parents.end(); ++parent) {
      if (wanted.between)
        couplings.push_back({*parent, hidden, vertex.weights_from(graph[*parent])});
      for (auto other = parent; wanted.visible && other != vertex.parents.end(); ++other) {
        add_lateral(*parent, *other);
      }
    }
    if (wanted.hidden) add_lateral(hidden, hidden);
  }
  return couplings;
}

std::string machine_prefix(const Graph& graph, Index vertex) {
  if (!graph[vertex].block) return graph[vertex].prefix();
  return Rbm::visible_prefix(graph[graph.readers(vertex).front()], graph[vertex]);
}

}  // namespace dbn
