#include <dbn/graph/dense_layer.hpp>

#include <dbn/compute/tile_math.hpp>

namespace dbn {

Counts bias_scales(Signals parents) {
  for (const Signal* parent : parents) {
    if (!parent->counts.empty()) return parent->counts;
  }
  return {};
}

DenseLayer::DenseLayer(const Graph& graph, Index vertex, const Tensors& tensors, const Use& use)
    : units(graph[vertex].units, tensors, graph[vertex].prefix(), use) {
  for (const Index parent : graph[vertex].parents) {
    weights.emplace_back(tensors, graph[vertex].weights_from(graph[parent]),
                         graph[parent].units.width, graph[vertex].units.width, use);
  }
}

void DenseLayer::field(Signals parents, Index rows, TileFunction epilogue) const {
  std::vector<Term> terms;
  terms.reserve(parents.size());
  for (std::size_t p = 0; p < parents.size(); ++p) {
    terms.push_back(parents[p]->times(weights[p].forward()));
  }
  const Counts scales = bias_scales(parents);
  multiply(units.tiling(rows), terms, [&](const Tile& tile) {
    add_bias(tile, units.bias(), scales);
    epilogue(tile);
  });
}

void DenseLayer::save(Tensors& tensors, Saving saving) const {
  for (const Weights& matrix : weights) matrix.save(tensors, saving);
  units.save(tensors, saving);
}

void start_weights(const Graph& graph, Index vertex, float spread, RandomKey key,
                   Tensors& tensors) {
  for (const Index parent : graph[vertex].parents) {
    Tensor& weights = tensors[graph[vertex].weights_from(graph[parent])];
    weights = Tensor(graph[parent].units.width, graph[vertex].units.width);
    for_each_tile(Tiling::weights(weights.rows, weights.columns), 0, [&](const Tile& tile) {
      (key / graph[parent].name).normal(tile);
      copy_scaled(tile, spread, tile);
      write_block(tile, weights);
    });
  }
}

}  // namespace dbn
