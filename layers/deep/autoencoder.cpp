#include <dbn/layers/deep/methods.hpp>

#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {

// A vertex with several readers gets the mean of their fields.
Tensors unroll_stack(const Graph& graph, const Tensors& pretrained) {
  Tensors tensors = pretrained;
  for (const Vertex& decoder : graph.vertices()) {
    if (!decoder.decodes) continue;
    const Vertex& decoded = graph[*decoder.decodes];
    const std::vector<Index> readers = graph.readers(*decoder.decodes);
    Tensor bias(1, decoded.units.width);
    for (std::size_t r = 0; r < readers.size(); ++r) {
      const Vertex& reader = graph[readers[r]];
      Tensor weights = transposed(tensor_of_shape(pretrained, reader.weights_from(decoded),
                                                  decoded.units.width, reader.units.width));
      for (float& weight : weights.values) weight /= readers.size();
      tensors[decoder.weights_from(graph[decoder.parents[r]])] = std::move(weights);

      Tensors own = unnest(tensors, Rbm::visible_prefix(reader, decoded));
      const Tensor& part = tensor_of_shape(own, "bias", 1, bias.columns);
      for (Index c = 0; c < bias.columns; ++c) bias(0, c) += part(0, c) / readers.size();
      nest(tensors, decoder.prefix(), std::move(own));
    }
    tensors[decoder.prefix() + "bias"] = std::move(bias);
  }
  return tensors;
}

}  // namespace dbn
