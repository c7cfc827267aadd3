#include <dbn/layers/rbm/stack.hpp>

#include <fmt/format.h>

#include <ranges>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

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
  const std::vector<Index> readers = reader_counts(graph, graph.hidden());
  for (Index vertex = 0; vertex < graph.size(); ++vertex) {
    if (graph[vertex].block && readers[vertex] == 0) {
      throw InputError(fmt::format("no rbm layer models the input {}", quote(graph[vertex].name)));
    }
  }
  for (const Index vertex : graph.hidden())
    rbms_.try_emplace(vertex, graph, vertex, tensors, precision);
}

VisibleState Stack::visible(Index vertex, const Values& values) const {
  std::vector<const Tensor*> parts;
  for (const Index parent : graph_[vertex].parents) parts.push_back(&values.at(parent));
  return {rbm(vertex), std::move(parts)};
}

Stack::Values Stack::inputs(const EncodedRows& data, std::span<const Index> rows) const {
  Values values;
  for (Index vertex = 0; vertex < graph_.size(); ++vertex) {
    if (graph_[vertex].block) values[vertex] = input_values(graph_[vertex], data, rows);
  }
  return values;
}

void Stack::up(Values& values, std::span<const Index> vertices, Gibbs::Key key) const {
  for (const Index vertex : vertices) {
    const VisibleState below = visible(vertex, values);
    Tensor& states = values[vertex] = Tensor(below.rows(), graph_[vertex].units.width);
    Gibbs gibbs(rbm(vertex));
    gibbs.start(below.rows(), bias_scales(below.signals()));
    gibbs.up(below.signals(), key ? Gibbs::Key(*key / vertex) : key,
             [&](const Drawn& hidden) { write_block(hidden.state, states); });
  }
}

Stack::Values Stack::reconstruct(const Values& outputs) const {
  Values means;
  for (const auto& [vertex, machine] : rbms_ | std::views::reverse) {
    const Tensor& state = (means.contains(vertex) ? means : outputs).at(vertex);
    const std::vector<Index>& parents = graph_[vertex].parents;
    Signal counted;
    if (const auto part = machine.count_part())
      counted.hold(outputs.at(parents[*part]), graph_[parents[*part]].units);
    Gibbs gibbs(machine);
    gibbs.start(state.rows, counted.counts);
    gibbs.set_hidden(state);
    for (Index part = 0; part < machine.parts(); ++part) {
      if (means.contains(parents[part]) || part == machine.label_part) continue;
      Tensor& mean = means[parents[part]] = Tensor(state.rows, graph_[parents[part]].units.width);
      gibbs.down(part, {}, [&](const Drawn& drawn) { write_block(drawn.mean, mean); });
    }
    means.erase(vertex);
  }
  return means;
}

std::vector<Index> Stack::tree_below(Index top, std::string_view purpose) const {
  std::vector<Index> tree = graph_.ancestry({&top, 1});
  std::erase_if(tree, [&](Index vertex) { return graph_[vertex].block.has_value(); });
  const std::vector<Index> readers = reader_counts(graph_, tree);
  for (Index vertex = 0; vertex < graph_.size(); ++vertex) {
    if (readers[vertex] == 1 || (readers[vertex] == 0 && !graph_[vertex].block)) continue;
    throw InputError(fmt::format("{} needs one path from each input up to layer {}, but {} has {}",
                                 purpose, quote(graph_[top].name), quote(graph_[vertex].name),
                                 readers[vertex]));
  }
  return tree;
}

}  // namespace dbn
