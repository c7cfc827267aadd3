#include <dbn/finetune/adversary.hpp>

#include <cmath>

#include <dbn/compute/tile_math.hpp>

namespace dbn {

Adversary::Adversary(const Graph& graph) : graph_(graph), slopes_(graph.size()) {
  const double size = graph.description().settings().finetune.adversarial;
  Index inputs = 0;
  for (const Index vertex : graph.ancestry(graph.outputs())) {
    if (size == 0 || !can_move(graph, vertex)) continue;
    slopes_[vertex].emplace();
    inputs += graph[vertex].units.width;
  }
  length_ = size * std::sqrt(inputs);
}

bool Adversary::can_move(const Graph& graph, Index vertex) {
  const Vertex& at = graph[vertex];
  return at.block && !at.is_target() && !graph.sparse(vertex) && !at.units.type.counts();
}

void Adversary::start_batch(Index rows) {
  steps_.resize(rows);
  for (Index vertex = 0; vertex < graph_.size(); ++vertex) {
    if (!moves(vertex)) continue;
    slopes_[vertex]->gradient.reshape(rows, graph_[vertex].units.width);
    slopes_[vertex]->squares.emplace(graph_[vertex].units.tiling(rows));
  }
}

void Adversary::keep_gradient(Index vertex, const Tile& gradient) {
  Slope& slope = *slopes_[vertex];
  copy_scaled(gradient, 1, slope.gradient.at(gradient));
  add_row_products(gradient, gradient, 1, slope.squares->of(gradient));
}

void Adversary::measure_steps() {
  std::vector<double> squares(steps_.size());
  for (const std::optional<Slope>& slope : slopes_) {
    if (slope) slope->squares->add_to(squares);
  }
  for (std::size_t r = 0; r < steps_.size(); ++r) {
    steps_[r] = squares[r] > 0 ? static_cast<float>(length_ / std::sqrt(squares[r])) : 0;
  }
}

void Adversary::move(Index vertex, const Tile& values) {
  const dbn_traits& traits = graph_[vertex].units.type.traits;
  add_rows(slopes_[vertex]->gradient.at(values), steps_, values);
  clamp_values(values, traits.lowest, traits.highest);
}

}  // namespace dbn
