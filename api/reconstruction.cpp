#include <dbn/reconstruction.hpp>

#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/stacked_data.hpp>
#include <dbn/layers/rbm/moments.hpp>

namespace dbn {
namespace {

using Visit = FunctionRef<void(const Stack&, const Stack::Values&)>;

// Calls `visit` with the outputs of all layers, a few rows at a time.
void pass_up(const Model& model, const Data& data, Visit visit) {
  with_threads(model.runtime().threads, [&] {
    const detail::StackedData stacked(model, data);
    stacked.for_each_chunk([&](std::span<const Index> /*rows*/, Stack::Values& values) {
      stacked.stack.up(values, model.graph().hidden());
      visit(stacked.stack, values);
    });
  });
}

void add_errors(const Stack::Values& means, const Stack::Values& inputs,
                std::vector<double>& errors) {
  const std::size_t first = errors.size();
  errors.resize(first + inputs.begin()->second.rows);
  for (const auto& [vertex, mean] : means) {
    const Tensor& input = inputs.at(vertex);
    for (Index r = 0; r < mean.rows; ++r) {
      for (Index c = 0; c < mean.columns; ++c)
        errors[first + r] += std::pow(mean(r, c) - input(r, c), 2);
    }
  }
}

void add_energies(const Stack& stack, Index vertex, const Stack::Values& values,
                  std::vector<double>& energies) {
  const std::vector<double> more =
      visible_free_energy(stack.rbm(vertex), stack.visible(vertex, values));
  energies.insert(energies.end(), more.begin(), more.end());
}

Index scored_rbm(const Graph& graph, const std::string& layer) {
  const std::vector<Index> hidden = graph.hidden();
  if (hidden.empty()) throw InputError("the model has no rbm layer");
  const Index vertex = layer.empty() ? hidden.front() : graph.find(layer);
  if (std::ranges::count(hidden, vertex) == 0) throw InputError(quote(layer) + " is no rbm layer");
  return vertex;
}

}  // namespace

Columns reconstruct(const Model& model, const Data& data) {
  Stack::Values all;
  pass_up(model, data, [&](const Stack& stack, const Stack::Values& outputs) {
    for (const auto& [vertex, means] : stack.reconstruct(outputs))
      detail::append_rows(all[vertex], means);
  });
  return detail::decode_inputs(model.graph(), all);
}

ReconstructionErrors reconstruction_errors(const Model& model, const Data& data) {
  ReconstructionErrors errors;
  std::map<Index, Moments> moments;
  pass_up(model, data, [&](const Stack& stack, const Stack::Values& outputs) {
    const Stack::Values means = stack.reconstruct(outputs);
    add_errors(means, outputs, errors.rows);
    for (const auto& [vertex, mean] : means)
      moments.try_emplace(vertex, mean.columns).first->second.add(outputs.at(vertex));
  });
  for (const auto& [vertex, of_input] : moments) {
    for (const float variance : of_input.variances()) errors.baseline += variance;
  }
  return errors;
}

std::vector<double> free_energy(const Model& model, const Data& data, const std::string& layer) {
  const Index vertex = scored_rbm(model.graph(), layer);
  std::vector<double> energies;
  pass_up(model, data, [&](const Stack& stack, const Stack::Values& outputs) {
    add_energies(stack, vertex, outputs, energies);
  });
  return energies;
}

Columns score(const Model& model, const Data& data, const std::string& layer) {
  const Graph& graph = model.graph();
  const Index vertex = scored_rbm(graph, layer);
  std::vector<double> energies, errors;
  std::optional<std::string> without_energy;
  pass_up(model, data, [&](const Stack& stack, const Stack::Values& outputs) {
    without_energy = stack.rbm(vertex).type_without_energy();
    if (!without_energy) add_energies(stack, vertex, outputs, energies);
    add_errors(stack.reconstruct(outputs), outputs, errors);
  });
  Observer& observer = *model.runtime().observer;
  if (without_energy) {
    observer.note(*without_energy + " units have no energy, so there is no free energy");
    return {{"reconstruction_error"}, {std::move(errors)}};
  }
  if (graph.hidden().size() > 1) {
    observer.note(fmt::format("the free energy is that of {} alone, an approximation for the stack",
                              quote(graph[vertex].name)));
  }
  const EncodedRows rows(graph.schema(), {&data, 1}, Observer::silent());
  if (const auto caveat = detail::partial_rows_caveat(graph, rows)) observer.note(*caveat);
  return {{"free_energy", "reconstruction_error"}, {std::move(energies), std::move(errors)}};
}

}  // namespace dbn
