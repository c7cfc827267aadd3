#include <dbn/reconstruction.hpp>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/layers/rbm/stack.hpp>

namespace dbn {
namespace {

// Calls `visit` with the outputs of all layers, a few rows at a time.
void pass_up(const Model& model, const Data& data,
             FunctionRef<void(const Stack&, const Stack::Values&)> visit) {
  with_threads(model.runtime().threads, [&] {
    const Stack stack(model.graph(), model.tensors(Stage::pretrained));
    const EncodedRows rows(model.graph().schema(), {&data, 1}, *model.runtime().observer);
    Index width = 0;
    for (const Vertex& vertex : model.graph().vertices()) width += vertex.units.width;
    for_each_chunk(rows.rows(), 4 * width,
                   [&](std::span<const Index> chunk) { visit(stack, stack.up(rows, chunk)); });
  });
}

}  // namespace

Columns reconstruct(const Model& model, const Data& data) {
  Stack::Values all;
  pass_up(model, data, [&](const Stack& stack, const Stack::Values& outputs) {
    for (const auto& [vertex, means] : stack.reconstruct(outputs)) {
      Tensor& so_far = all[vertex];
      so_far.rows += means.rows;
      so_far.columns = means.columns;
      so_far.values.insert(so_far.values.end(), means.values.begin(), means.values.end());
    }
  });
  Columns columns;
  const Schema& schema = model.graph().schema();
  for (const auto& [vertex, means] : all) {
    const Index block = *model.graph()[vertex].block;
    for (std::string& name : schema.column_names(block)) columns.names.push_back(std::move(name));
    for (auto& column : decode(schema, block, means)) columns.values.push_back(std::move(column));
  }
  return columns;
}

ReconstructionErrors reconstruction_errors(const Model& model, const Data& data) {
  ReconstructionErrors errors;
  std::map<Index, std::vector<double>> column_sums;
  double squares = 0;
  pass_up(model, data, [&](const Stack& stack, const Stack::Values& outputs) {
    const std::size_t first = errors.rows.size();
    errors.rows.resize(first + outputs.begin()->second.rows);
    for (const auto& [vertex, means] : stack.reconstruct(outputs)) {
      const Tensor& inputs = outputs.at(vertex);
      std::vector<double>& sums = column_sums[vertex];
      sums.resize(inputs.columns);
      for (Index r = 0; r < inputs.rows; ++r) {
        for (Index c = 0; c < inputs.columns; ++c) {
          const double input = inputs(r, c);
          errors.rows[first + r] += std::pow(means(r, c) - input, 2);
          sums[c] += input;
          squares += input * input;
        }
      }
    }
  });
  errors.baseline = squares / data.rows();
  for (const auto& [vertex, sums] : column_sums) {
    for (const double sum : sums) errors.baseline -= std::pow(sum / data.rows(), 2);
  }
  return errors;
}

std::vector<double> free_energy(const Model& model, const Data& data, const std::string& layer) {
  const std::vector<Index> hidden = model.graph().hidden();
  const Index vertex =
      layer.empty() && !hidden.empty() ? hidden.front() : model.graph().find(layer);
  if (std::ranges::count(hidden, vertex) == 0) throw InputError(quote(layer) + " is no rbm layer");
  std::vector<double> energies;
  pass_up(model, data, [&](const Stack& stack, const Stack::Values& outputs) {
    const std::vector<double> more = stack.free_energy(vertex, outputs);
    energies.insert(energies.end(), more.begin(), more.end());
  });
  return energies;
}

}  // namespace dbn
