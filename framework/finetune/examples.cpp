#include <dbn/finetune/examples.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <dbn/base/words.hpp>
#include <dbn/compute/tile_math.hpp>

namespace dbn {
namespace {

Validation score_outputs(const Tensor& outputs, const Examples& examples,
                         std::span<const float> weights) {
  double loss = 0, wrong = 0, total = 0;
  for (Index i = 0; i < std::ssize(examples.rows); ++i) {
    const std::span<const float> output = outputs.row(i);
    if (weights.empty()) {
      const std::span<const float> wanted = examples.targets.values.row(examples.rows[i]);
      for (Index c = 0; c < outputs.columns; ++c) {
        if (std::isnan(wanted[c])) continue;
        loss += examples.weight(i) * std::pow(output[c] - wanted[c], 2);
        total += examples.weight(i);
      }
      continue;
    }
    const Index label = examples.targets.classes[examples.rows[i]];
    const bool known = label < outputs.columns;
    const double weight = examples.weight(i) * (known ? weights[label] : 1);
    const double squares = std::inner_product(output.begin(), output.end(), output.begin(), 0.0);
    loss += weight * (squares - 2 * (known ? output[label] : 0) + 1);
    wrong += std::ranges::max_element(output) - output.begin() == label ? 0 : weight;
    total += weight;
  }
  return {loss / total, (weights.empty() ? loss : wrong) / total, total};
}

Validation score_decoders(const Net& net, const Examples& examples) {
  const Graph& graph = net.graph();
  std::vector<double> squares(examples.rows.size());
  for (const Index decoder : graph.outputs()) {
    const Vertex& input = graph[*graph[decoder].decodes];
    const bool has_holes = has_missing_cells(input, examples.inputs);
    for_each_chunk(std::ssize(squares), input.units.width, [&](std::span<const Index> chunk) {
      const auto rows = examples.rows.subspan(chunk.front(), chunk.size());
      Tensor outputs;
      compute_outputs(net, decoder, examples.inputs, rows, outputs);
      RowTotals totals(input.units.tiling(outputs.rows));
      for_each_tile(input.units.tiling(outputs.rows), 0, [&](const Tile& output) {
        const ScratchTile errors(output);
        read_block(outputs, output);
        decoding_errors(input, examples.inputs, rows, has_holes, output, errors);
        add_row_products(errors, errors, 1, totals.of(output));
      });
      totals.add_to(std::span(squares).subspan(chunk.front(), chunk.size()));
    });
  }
  double loss = 0, total = 0;
  for (Index i = 0; i < std::ssize(squares); ++i) {
    loss += examples.weight(i) * squares[i];
    total += examples.weight(i);
  }
  return {loss / total, loss / total, total};
}

}  // namespace

std::vector<float> class_weights(const Node& setting, const Target& target) {
  std::vector<double> weights(target.classes.size(), 1);
  const bool unweighted = setting.kind == Node::Kind::null || setting.text == "none";
  if (!unweighted && weights.empty()) setting.where.fail("class_weights needs a classifier");
  if (setting.kind == Node::Kind::map) {
    read_options(setting, "class_weights", [&](Options& options) {
      for (std::size_t c = 0; c < weights.size(); ++c) {
        options.add(target.classes[c], weights[c], {0, 1e9, true}, "");
      }
    });
  } else if (setting.text == "balanced") {
    std::ranges::transform(target.class_shares, weights.begin(), [](double s) { return 1 / s; });
  } else if (!unweighted) {
    setting.where.fail("class_weights must be none, balanced or {CLASS: WEIGHT}, but is " +
                       quote(setting.text));
  }
  const double mean =
      std::inner_product(weights.begin(), weights.end(), target.class_shares.begin(), 0.0);
  for (double& weight : weights) weight /= mean;
  return {weights.begin(), weights.end()};
}

double decoding_errors(const Vertex& input, const EncodedRows& data, std::span<const Index> rows,
                       bool has_holes, const Tile& output, const Tile& errors) {
  const ScratchTile wanted(output);
  data.read(*input.block, rows, wanted);
  if (has_holes) {
    data.read_known(*input.block, rows, errors);
    for (Index i = 0; i < errors.floats(); ++i) {
      if (errors.data[i] == 0) wanted.data[i] = output.data[i];
    }
  }
  copy_scaled(output, 1, errors);
  subtract(wanted, errors);
  return squared_distance(output, wanted);
}

Validation score_net(const Net& net, const Examples& examples, std::span<const float> weights) {
  const std::optional<Index> head = net.graph().head();
  if (!head) return score_decoders(net, examples);
  Tensor outputs;
  compute_outputs(net, *head, examples.inputs, examples.rows, outputs);
  return score_outputs(outputs, examples, weights);
}

Validation score_baseline(const Target& target, const Examples& examples,
                          std::span<const float> weights) {
  Tensor outputs(std::ssize(examples.rows),
                 weights.empty() ? examples.targets.values.columns : std::ssize(weights));
  for (Index i = 0; i < outputs.rows; ++i) {
    std::ranges::transform(target.class_shares, weights, outputs.row(i).begin(), std::multiplies());
  }
  return score_outputs(outputs, examples, weights);
}

}  // namespace dbn
