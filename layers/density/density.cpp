#include <dbn/layers/density/density.hpp>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {

Values input_values(const Graph& graph, const EncodedRows& data, std::span<const Index> rows) {
  Values values;
  for (const Index input : graph.inputs()) values[input] = input_values(graph[input], data, rows);
  return values;
}

void require_modelled(const Graph& graph) {
  for (const Index input : graph.inputs()) {
    if (!graph.readers(input).empty()) continue;
    throw InputError("no rbm layer models the input " + quote(graph[input].name));
  }
}

void require_temperable(const Vertex& vertex) {
  if (vertex.units.type.traits.support != DBN_CONTINUOUS) return;
  throw InputError("a temperature other than 1 needs discrete units, but " + quote(vertex.name) +
                   " has " + vertex.units.type.name() + " ones");
}

}  // namespace dbn
