#include <dbn/layers/rbm/rbm.hpp>

#include <dbn/base/error.hpp>
#include <dbn/compute/tile_math.hpp>

namespace dbn {
namespace {

// None if the RBM has generative weights of its own.
std::optional<Precision> tied_precision(const Graph& graph, Index vertex, const Tensors& tensors,
                                        Precision wanted) {
  if (tensors.contains(Rbm::generative_name(graph[vertex], graph[graph[vertex].parents.front()])))
    return std::nullopt;
  return signal_precision(graph, vertex, wanted);
}

}  // namespace

Rbm::Rbm(const Graph& graph, Index vertex, const Tensors& tensors, Precision precision,
         std::optional<Optimizer> optimizer)
    : hidden(graph, vertex, tensors,
             {precision, tied_precision(graph, vertex, tensors, precision), optimizer}) {
  for (const Index parent : graph[vertex].parents) {
    if (graph[parent].is_target()) label_part = parts();
    visible.emplace_back(graph[parent].units, tensors, visible_prefix(graph[vertex], graph[parent]),
                         Use{.optimizer = optimizer});
    if (tied_precision(graph, vertex, tensors, precision)) continue;
    generative.emplace_back(tensors, generative_name(graph[vertex], graph[parent]), hidden_width(),
                            graph[parent].units.width,
                            Use{signal_precision(graph, vertex, precision), {}, optimizer});
  }
}

std::optional<Index> Rbm::count_part() const {
  for (Index part = 0; part < parts(); ++part) {
    if (visible[part].units().type.counts()) return part;
  }
  return std::nullopt;
}

std::optional<std::string> Rbm::type_without_energy() const {
  for (Index side = 0; side <= parts(); ++side) {
    const UnitType& type = (side < parts() ? visible[side] : hidden.units).units().type;
    if (!type.has_energy()) return type.name();
  }
  return std::nullopt;
}

void Rbm::require_energy(std::string_view purpose) const {
  if (const auto type = type_without_energy()) {
    throw InputError(std::string(purpose) + " needs an energy, and " + *type + " units have none");
  }
}

void Rbm::visible_field(Index part, const LeftMatrix& hidden_state, Index rows,
                        TileFunction epilogue) const {
  const Term term(hidden_state, downward(part));
  multiply(visible[part].tiling(rows), {&term, 1}, [&](const Tile& tile) {
    add_bias(tile, visible[part].bias());
    epilogue(tile);
  });
}

void Rbm::save(Tensors& tensors, Saving saving) const {
  hidden.save(tensors, saving);
  for (const UnitBlock& units : visible) units.save(tensors, saving);
  for (const Weights& weights : generative) weights.save(tensors, saving);
}

}  // namespace dbn
