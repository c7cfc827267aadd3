#pragma once

#include <numeric>

#include "support/models.hpp"

// The unfolded net in f64, from the formulas alone. It uses no kernel and no plugin.
namespace dbn::test {

using Vector = std::vector<double>;
using Parameters = std::map<std::string, Vector>;

inline Parameters widened(const Tensors& tensors) {
  Parameters parameters;
  for (const auto& [name, tensor] : tensors) {
    parameters[name].assign(tensor.values.begin(), tensor.values.end());
  }
  return parameters;
}

inline Vector reference_mean(const Vertex& vertex, const Parameters& parameters, Vector field) {
  const std::string type = vertex.units.type.name();
  for (std::size_t c = 0; c < field.size(); ++c) {
    double& x = field[c];
    if (type == "bernoulli") x = 1 / (1 + std::exp(-x));
    if (type == "binomial") x = vertex.units.type.options[0] / (1 + std::exp(-x));
    if (type == "spin") x = std::tanh(x);
    if (type == "relu") x = std::max(x, 0.0);
    if (type == "gaussian") x *= std::exp(parameters.at(vertex.name + "/log_variance")[c]);
    if (type == "softmax") x = std::exp(x);
    if (type == "truncated-relu") {
      x += std::sqrt(2 / M_PI) * std::exp(-x * x / 2) / std::erfc(-x / M_SQRT2);
    }
  }
  for (std::size_t g = 1; g < vertex.units.groups.size(); ++g) {
    const auto begin = field.begin() + vertex.units.groups[g - 1];
    const auto end = field.begin() + vertex.units.groups[g];
    const double total = std::accumulate(begin, end, 0.0);
    std::for_each(begin, end, [&](double& p) { p /= total; });
  }
  return field;
}

/// The encoded inputs of each input vertex.
inline std::map<Index, Tensor> encoded_inputs(const Model& model, const Data& data) {
  std::map<Index, Tensor> inputs;
  for (Index v = 0; v < model.graph().size(); ++v) {
    if (model.graph()[v].block) inputs[v] = model.transform(data, {.layer = model.graph()[v].name});
  }
  return inputs;
}

/// Every vertex's output for one row.
inline std::vector<Vector> reference_outputs(const Graph& graph, const Parameters& parameters,
                                             const std::map<Index, Tensor>& inputs, Index row) {
  std::vector<Vector> outputs(graph.size());
  for (Index v = 0; v < graph.size(); ++v) {
    const Vertex& vertex = graph[v];
    if (vertex.block) {
      outputs[v].assign(inputs.at(v).row(row).begin(), inputs.at(v).row(row).end());
      continue;
    }
    Vector field(vertex.units.width);
    double bias_scale = 1;
    for (const Index parent : vertex.parents) {
      const Vector& weights = parameters.at(vertex.name + "/weights/" + graph[parent].name);
      const Vector& below = outputs[parent];
      for (std::size_t i = 0; i < weights.size(); ++i) {
        field[i % field.size()] += below[i / field.size()] * weights[i];
      }
      if (graph[parent].units.type.name() == "replicated-softmax") {
        bias_scale = std::accumulate(below.begin(), below.end(), 0.0);
      }
    }
    const Vector& bias = parameters.at(vertex.name + "/bias");
    for (std::size_t c = 0; c < field.size(); ++c) field[c] += bias_scale * bias[c];
    outputs[v] = reference_mean(vertex, parameters, field);
  }
  return outputs;
}

}  // namespace dbn::test
