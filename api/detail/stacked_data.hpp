#pragma once

#include <dbn/layers/rbm/stack.hpp>
#include <dbn/model.hpp>

namespace dbn::detail {

/// A model's RBMs, and some data as their inputs.
struct StackedData {
  Stack stack;
  EncodedRows rows;

  StackedData(const Model& model, const Data& data, Precision precision, Observer& observer)
      : stack(model.graph(), model.tensors(Stage::pretrained), precision),
        rows(model.graph().schema(), {&data, 1}, observer) {}
  StackedData(const Model& model, const Data& data)
      : StackedData(model, data, Precision::f32, *model.runtime().observer) {}

  /// Calls `visit` with a few rows at a time, and their inputs.
  void for_each_chunk(FunctionRef<void(std::span<const Index>, Stack::Values&)> visit) const {
    Index width = 0;
    for (const Vertex& vertex : stack.graph().vertices()) width += vertex.units.width;
    dbn::for_each_chunk(rows.rows(), 4 * width, [&](std::span<const Index> chunk) {
      Stack::Values values = stack.inputs(rows, chunk);
      visit(chunk, values);
    });
  }
};

/// Adds rows to the end of a tensor.
inline void append_rows(Tensor& all, const Tensor& more) {
  all.rows += more.rows;
  all.columns = more.columns;
  all.values.insert(all.values.end(), more.values.begin(), more.values.end());
}

/// Encoded inputs in the data's own columns, in the order of the training table.
Columns decode_inputs(const Graph& graph, const Stack::Values& inputs);

DecodedColumn constant_column(const ConstantColumn& constant, Index rows);
std::vector<std::string> likeliest_classes(const Target& target, const Tensor& probabilities);
/// What the class is called among a sample's columns.
std::string label_column(const Target& target);

/// The rows in which an input's cell is unknown.
std::vector<Index> partial_rows(const Graph& graph, const EncodedRows& rows);
/// Says so, if there are any.
std::optional<std::string> partial_rows_caveat(const Graph& graph, const EncodedRows& rows);

/// p(class | row) under the RBM that has the target as a parent.
Tensor label_probabilities(const Model& model, const Data& data);

}  // namespace dbn::detail
