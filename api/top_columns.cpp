#include <dbn/top_columns.hpp>

#include <dbn/base/error.hpp>
#include <dbn/detail/input_weights.hpp>
#include <dbn/detail/statistics.hpp>

namespace dbn {

std::vector<std::vector<std::string>> top_columns(const Model& model, Index count,
                                                  const std::vector<std::string>& names) {
  const Graph& graph = model.graph();
  if (graph.hidden().empty()) throw InputError("the model has no rbm layer");
  const Vertex& layer = graph[graph.hidden().front()];
  const detail::InputWeights weights(model, layer, layer.parents, names);
  std::vector<std::vector<std::string>> top(layer.units.width);
  for (Index unit = 0; unit < layer.units.width; ++unit) {
    for (const Index at : detail::highest(weights.pulls(unit), count)) {
      top[unit].push_back(weights.names()[at]);
    }
  }
  return top;
}

}  // namespace dbn
