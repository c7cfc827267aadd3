#include <dbn/columns/coding.hpp>
#include <dbn/data/csv/spelling.hpp>

#include "binding.hpp"

// The unfolded net as plain values, for export.
namespace dbn::python {
namespace {

nb::dict coding_entry(const columns::ColumnCoding& column) {
  nb::dict entry;
  entry["centre"] = column.number.centre;
  entry["scale"] = column.number.scale;
  entry["squashed"] = column.number.squashed;
  entry["gain"] = column.number.gain;
  entry["offset"] = column.number.offset;
  std::vector<std::pair<std::string, std::optional<double>>> levels;
  if (column.category) {
    for (const auto& [text, value] : column.category->levels.all())
      levels.emplace_back(text, value);
  }
  entry["levels"] = levels;
  return entry;
}

nb::dict block_entry(const Schema& schema, Index block) {
  const columns::BlockCoding& coding = schema.input_coding().codings[block];
  nb::dict entry;
  entry["sources"] = coding.sources.expand();
  entry["starts"] = coding.starts;
  entry["means"] = coding.means;
  entry["scales"] = coding.scales;
  entry["clamped"] = coding.method != columns::BlockCoding::Method::none;
  entry["lowest"] = coding.lowest;
  entry["highest"] = coding.highest;
  nb::list columns;
  for (const columns::ColumnCoding& column : coding.columns) columns.append(coding_entry(column));
  entry["columns"] = columns;
  return entry;
}

nb::dict vertex_entry(const Graph& graph, const Vertex& vertex, const Tensors& tensors) {
  const dbn_unit& table = vertex.units.type.table;
  const Index width = vertex.units.width;
  nb::dict entry, weights, constants;
  entry["name"] = vertex.name;
  entry["block"] = vertex.block;
  entry["units"] = table.name;
  entry["width"] = width;
  entry["counts"] = vertex.units.type.counts();
  entry["groups"] = vertex.units.groups;
  entry["onnx_mean"] = table.onnx_mean != nullptr ? table.onnx_mean : "";
  if (vertex.block) return entry;

  entry["bias"] = tensor_of_shape(tensors, vertex.prefix() + "bias", 1, width);
  for (const Index parent : vertex.parents) {
    weights[graph[parent].name.c_str()] = tensor_of_shape(
        tensors, vertex.weights_from(graph[parent]), graph[parent].units.width, width);
  }
  for (Index o = 0; o < table.option_count; ++o) {
    constants[table.options[o].name] = vertex.units.type.options[o];
  }
  for (Index p = 0; p < table.parameter_count; ++p) {
    constants[table.parameters[p]] =
        tensor_of_shape(tensors, vertex.prefix() + table.parameters[p], 1, width);
  }
  entry["weights"] = weights;
  entry["constants"] = constants;
  return entry;
}

// As far as `layer` needs it. Without one, as far as the head, or else the last hidden layer.
nb::dict unfolded_net(const Model& model, const std::string& layer) {
  const Graph& graph = model.graph();
  const Schema& schema = graph.schema();
  const bool predicts = layer.empty() && model.can_predict();
  const bool by_head = predicts && model.has(Stage::finetuned);
  const TransformOptions options{by_head ? graph[*graph.head()].name : layer};
  if (!model.is_feedforward(options)) {
    throw InputError("the layer's output is found by mean field, which is no feedforward pass");
  }
  if (predicts && !by_head) {
    throw InputError(
        "the model predicts by free energy, which is no feedforward pass; fine-tune it with a "
        "head, or name a layer to export");
  }
  const Index output = graph.find(model.transformed_layer(options).name);
  const Tensors& tensors = model.tensors(model.stage_for(options));

  nb::list vertices, blocks;
  for (const Index vertex : graph.ancestry({&output, 1})) {
    vertices.append(vertex_entry(graph, graph[vertex], tensors));
  }
  for (Index b = 0; b < std::ssize(schema.blocks()); ++b) blocks.append(block_entry(schema, b));
  nb::dict net;
  net["vertices"] = vertices;
  net["blocks"] = blocks;
  net["predicts"] = predicts;
  net["columns"] = schema.table_columns();
  net["target_columns"] = schema.input_coding().targets;
  net["class_shares"] = schema.target().class_shares;
  net["target_means"] = schema.target().means;
  net["target_scales"] = schema.target().scales;
  return net;
}

// The inputs that one column of categories gives for each of some cells.
Tensor encoded_cells(const Model& model, Index block, Index slot,
                     const std::vector<std::string>& texts) {
  const columns::BlockCoding& coding = model.graph().schema().input_coding().codings.at(block);
  const columns::CategoryCoding& category = *coding.columns.at(slot).category;
  Tensor encoded(std::ssize(texts), category.width(), coding.off);
  for (Index r = 0; r < encoded.rows; ++r) {
    const Table table = Table::from_cells({}, {{texts[r]}});
    const columns::Cell cell{table, 0, 0, table.number(0, 0)};
    const Index level = category.is_filled(cell) ? category.find(cell) : columns::Levels::none;
    if (level == columns::Levels::none) {
      std::copy_n(&coding.means[coding.starts[slot]], encoded.columns, encoded.row(r).begin());
    } else if (!category.flag || level > 0) {
      encoded(r, category.flag ? 0 : level) = coding.on;
    }
  }
  return encoded;
}

}  // namespace

void bind_unfolding(nb::module_& module) {
  module.attr("knee") = columns::knee;
  module.attr("target_block") = target_block;
  module.attr("missing_spellings") =
      std::vector<std::string>(csv::missing_spellings.begin(), csv::missing_spellings.end());
  module.def("unfold", unfolded_net);
  module.def("encode_cells", encoded_cells);
}

}  // namespace dbn::python
