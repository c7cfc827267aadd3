#include <dbn/detail/stacked_data.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/layers/rbm/label_posterior.hpp>

namespace dbn::detail {

Columns decode_inputs(const Graph& graph, const Stack::Values& inputs) {
  const Schema& schema = graph.schema();
  std::map<std::string, DecodedColumn> by_name;
  std::vector<std::string> labels;
  for (const auto& [vertex, values] : inputs) {
    if (graph[vertex].is_target()) {
      labels = likeliest_classes(schema.target(), values);
      continue;
    }
    const std::vector<std::string> names = schema.column_names(*graph[vertex].block);
    std::vector<DecodedColumn> decoded = decode(schema, *graph[vertex].block, values);
    for (std::size_t c = 0; c < names.size(); ++c) by_name[names[c]] = std::move(decoded[c]);
  }
  for (const ConstantColumn& constant : schema.constant_columns()) {
    by_name[constant.name] =
        constant_column(constant, inputs.empty() ? 0 : inputs.begin()->second.rows);
  }
  Columns columns;
  for (std::string& name : schema.table_columns()) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) continue;
    columns.names.push_back(std::move(name));
    columns.values.push_back(std::move(found->second));
  }
  if (!labels.empty()) {
    columns.names.push_back(label_column(schema.target()));
    columns.values.emplace_back(std::move(labels));
  }
  return columns;
}

DecodedColumn constant_column(const ConstantColumn& constant, Index rows) {
  const Table cell = Table::from_cells({constant.name}, {{constant.text}});
  const double number = cell.number(0, 0);
  if (cell.missing(0, 0) || fmt::format("{}", number) == constant.text)
    return std::vector(rows, number);
  return std::vector(rows, constant.text);
}

std::vector<std::string> likeliest_classes(const Target& target, const Tensor& probabilities) {
  std::vector<std::string> labels;
  for (Index r = 0; r < probabilities.rows; ++r) {
    const std::span<const float> row = probabilities.row(r);
    labels.push_back(target.classes[std::ranges::max_element(row) - row.begin()]);
  }
  return labels;
}

std::vector<Index> partial_rows(const Graph& graph, const EncodedRows& rows) {
  std::vector<char> partial(rows.rows());
  for (Index vertex = 0; vertex < graph.size(); ++vertex) {
    const Vertex& input = graph[vertex];
    if (!input.block || input.is_target() || graph.sparse(vertex)) continue;
    for_each_chunk(rows.rows(), input.units.width, [&](std::span<const Index> chunk) {
      const Tensor known = known_cells(input, rows, chunk);
      for (Index r = 0; r < known.rows; ++r) {
        if (std::ranges::min(known.row(r)) == 0) partial[chunk[r]] = 1;
      }
    });
  }
  std::vector<Index> found = row_range(0, rows.rows());
  std::erase_if(found, [&](Index row) { return partial[row] == 0; });
  return found;
}

std::optional<std::string> partial_rows_caveat(const Graph& graph, const EncodedRows& rows) {
  const Index count = std::ssize(partial_rows(graph, rows));
  if (count == 0) return std::nullopt;
  return "missing cells count as their training mean, so this is an approximation for " +
         count_of(count, "row");
}

Tensor label_probabilities(const Model& model, const Data& data) {
  const Graph& graph = model.graph();
  const Index reader = *graph.target_reader();
  std::vector<Index> below = graph.ancestry(graph[reader].parents);
  std::erase_if(below, [&](Index vertex) { return graph[vertex].block.has_value(); });
  Tensor probabilities(0, std::ssize(model.classes()));
  with_threads(model.runtime().threads, [&] {
    const StackedData stacked(model, data);
    LabelPosterior posterior(stacked.stack.rbm(reader));
    stacked.for_each_chunk([&](std::span<const Index> rows, Stack::Values& values) {
      stacked.stack.up(values, below);
      posterior.infer(stacked.stack.visible(reader, values).signals(), std::ssize(rows));
      append_rows(probabilities, posterior.probabilities());
    });
  });
  return probabilities;
}

std::string label_column(const Target& target) {
  return target.columns.empty() ? "label" : target.columns.front();
}

}  // namespace dbn::detail
