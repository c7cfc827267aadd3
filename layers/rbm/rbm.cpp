#include <dbn/layers/rbm/rbm.hpp>

#include <dbn/compute/tile_math.hpp>

namespace dbn {

Rbm::Rbm(const Graph& graph, Index vertex, const Tensors& tensors, Precision precision,
         std::optional<Optimizer> optimizer)
    : hidden(graph, vertex, tensors, {precision, true, optimizer}) {
  for (const Index parent : graph[vertex].parents) {
    visible.emplace_back(graph[parent].units, tensors, visible_prefix(graph[vertex], graph[parent]),
                         Use{.optimizer = optimizer});
  }
}

void Rbm::visible_field(Index part, const LeftMatrix& hidden_state, Index rows,
                        TileFunction epilogue) const {
  const Term term(hidden_state, hidden.weights[part].backward());
  multiply(visible[part].tiling(rows), {&term, 1}, [&](const Tile& tile) {
    add_bias(tile, visible[part].bias());
    epilogue(tile);
  });
}

void Rbm::save(Tensors& tensors, Saving saving) const {
  hidden.save(tensors, saving);
  for (const UnitBlock& units : visible) units.save(tensors, saving);
}

}  // namespace dbn
