#include <dbn/top_columns.hpp>

#include <algorithm>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {

std::vector<std::vector<std::string>> top_columns(const Model& model, Index count,
                                                  const std::vector<std::string>& names) {
  const Graph& graph = model.graph();
  if (graph.hidden().empty()) throw InputError("the model has no rbm layer");
  const Vertex& layer = graph[graph.hidden().front()];
  std::vector<std::string> columns;
  std::vector<std::span<const float>> weights;
  for (const Index parent : layer.parents) {
    const Vertex& input = graph[parent];
    if (input.is_target()) continue;
    const std::vector<std::string> own = graph.schema().column_names(*input.block);
    if (std::ssize(own) != input.units.width) continue;
    const Tensor& matrix =
        tensor_of_shape(model.tensors(Stage::pretrained), layer.weights_from(input),
                        input.units.width, layer.units.width);
    columns.insert(columns.end(), own.begin(), own.end());
    for (Index r = 0; r < matrix.rows; ++r) weights.push_back(matrix.row(r));
  }
  if (!names.empty() && names.size() < columns.size()) {
    throw InputError(count_of(std::ssize(names), "name") + " are too few for " +
                     count_of(std::ssize(columns), "column"));
  }

  std::vector<std::vector<std::string>> top(layer.units.width);
  std::vector<std::pair<float, std::size_t>> ranked(columns.size());
  for (Index unit = 0; unit < layer.units.width; ++unit) {
    for (std::size_t c = 0; c < ranked.size(); ++c) ranked[c] = {-weights[c][unit], c};
    const auto end = ranked.begin() + std::clamp<Index>(count, 0, std::ssize(ranked));
    std::partial_sort(ranked.begin(), end, ranked.end());
    for (auto at = ranked.begin(); at != end; ++at)
      top[unit].push_back((names.empty() ? columns : names)[at->second]);
  }
  return top;
}

}  // namespace dbn
