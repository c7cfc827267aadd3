#include <dbn/detail/chains.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>

namespace dbn::detail {

std::vector<Index> tree_for(const Stack& stack, bool columns_known, std::string_view purpose) {
  const Graph& graph = stack.graph();
  if (graph.hidden().empty()) throw InputError("the model has no rbm layer");
  const auto is_input = [&](Index vertex) { return graph[vertex].block.has_value(); };
  const Index inputs = std::ranges::count_if(row_range(0, graph.size()), is_input);
  for (const Index vertex : graph.hidden()) {
    const bool covers = std::ranges::count_if(graph.ancestry({&vertex, 1}), is_input) == inputs;
    if (covers && columns_known) return stack.tree_below(vertex, purpose);
  }
  return stack.tree_below(graph.hidden().back(), purpose);
}

Clamps clamps_of(const StackedData& data, std::span<const Index> rows) {
  Clamps clamps;
  for (auto& [vertex, values] : data.stack.inputs(data.rows, rows)) {
    clamps[vertex] = {std::move(values), known_cells(data.stack.graph()[vertex], data.rows, rows)};
  }
  return clamps;
}

void note_if_approximate(const Sampler& sampler, const Model& model) {
  if (sampler.exact()) return;
  model.runtime().observer->note(
      "known cells lie below the top layer, so this is an approximation");
}

void check_settled(const Stack::Values& values) {
  for (const auto& [vertex, tensor] : values) {
    if (std::ranges::all_of(tensor.values, [](float x) { return std::abs(x) < 1e6F; })) continue;
    throw Error(
        "the chains ran away: with unbounded units on both sides an RBM may have no "
        "distribution to sample; use bernoulli hidden units");
  }
}

}  // namespace dbn::detail
