#include <dbn/layers/rbm/stack.hpp>

#include <fmt/format.h>

#include <ranges>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/layers/rbm/label_posterior.hpp>
#include <dbn/layers/rbm/stack_sampler.hpp>

namespace dbn {
namespace {

// For each vertex, how many of `readers` have it as a parent.
std::vector<Index> reader_counts(const Graph& graph, std::span<const Index> readers) {
  std::vector<Index> counts(graph.size());
  for (const Index reader : readers) {
    for (const Index parent : graph[reader].parents) ++counts[parent];
  }
  return counts;
}

}  // namespace

Stack::Stack(const Graph& graph, const Tensors& tensors, Precision precision) : graph_(graph) {
  require_modelled(graph);
  for (const Index vertex : graph.hidden())
    rbms_.try_emplace(vertex, graph, vertex, tensors, precision);
}

VisibleState Stack::visible(Index vertex, const Values& values) const {
  std::vector<const Tensor*> parts;
  for (const Index parent : graph_[vertex].parents) parts.push_back(&values.at(parent));
  return {rbm(vertex), std::move(parts)};
}

void Stack::up(Values& values, std::span<const Index> vertices, DrawKey key) const {
  for (const Index vertex : vertices) {
    const VisibleState below = visible(vertex, values);
    Tensor& states = values[vertex] = Tensor(below.rows(), graph_[vertex].units.width);
    Gibbs gibbs(rbm(vertex));
    gibbs.start(below.rows(), bias_scales(below.signals()));
    gibbs.up(below.signals(), key ? DrawKey(*key / vertex) : key,
             [&](const Drawn& hidden) { write_block(hidden.state, states); });
  }
}

Values Stack::reconstruct(const Values& inferred) const {
  Values means;
  for (const auto& [vertex, layer] : rbms_ | std::views::reverse) {
    const Tensor& state = (means.contains(vertex) ? means : inferred).at(vertex);
    const std::vector<Index>& parents = graph_[vertex].parents;
    Signal counted;
    if (const auto part = layer.count_part())
      counted.hold(inferred.at(parents[*part]), graph_[parents[*part]].units);
    Gibbs gibbs(layer);
    gibbs.start(state.rows, counted.counts);
    gibbs.set_hidden(state);
    for (Index part = 0; part < layer.parts(); ++part) {
      if (means.contains(parents[part]) || part == layer.label_part) continue;
      Tensor& mean = means[parents[part]] = Tensor(state.rows, graph_[parents[part]].units.width);
      gibbs.down(part, {}, [&](const Drawn& drawn) { write_block(drawn.mean, mean); });
    }
    means.erase(vertex);
  }
  return means;
}

Tensor Stack::label_probabilities(Values inputs) const {
  const Index reader = *graph_.target_reader();
  up(inputs, graph_.hidden_ancestry(graph_[reader].parents));
  const VisibleState below = visible(reader, inputs);
  LabelPosterior posterior(rbm(reader));
  posterior.infer(below.signals(), below.rows());
  return posterior.probabilities();
}

std::unique_ptr<Sampler> Stack::sampler(Clamps clamps, bool columns_known,
                                        std::string_view purpose) const {
  const std::vector<Index> hidden = graph_.hidden();
  const auto top = std::find_if(hidden.begin(), hidden.end() - 1, [&](Index vertex) {
    return columns_known && rbm(vertex).generative.empty() &&
           std::ranges::includes(graph_.ancestry({&vertex, 1}), graph_.inputs());
  });
  return std::make_unique<StackSampler>(*this, tree_below(graph_, *top, purpose),
                                        std::move(clamps));
}

std::vector<Index> tree_below(const Graph& graph, Index top, std::string_view purpose) {
  std::vector<Index> tree = graph.hidden_ancestry({&top, 1});
  const std::vector<Index> readers = reader_counts(graph, tree);
  for (Index vertex = 0; vertex < graph.size(); ++vertex) {
    if (readers[vertex] == 1 || (readers[vertex] == 0 && !graph[vertex].block)) continue;
    throw InputError(fmt::format("{} needs one path from each input up to layer {}, but {} has {}",
                                 purpose, quote(graph[top].name), quote(graph[vertex].name),
                                 readers[vertex]));
  }
  return tree;
}

}  // namespace dbn
