#include <dbn/layers/rbm/start.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {
namespace {

constexpr Index most_rows_for_moments = 20'000;

// With the data's whole variance and small weights, a Gaussian RBM already fits the first two
// moments and all but stands still. With less, the weights have to explain the rest.
constexpr double variance_share = 0.1;

struct Moments {
  std::vector<double> sums, squares;

  void add(const Tile& tile) {
    for (Index r = 0; r < tile.rows; ++r) {
      for (Index c = 0; c < tile.columns; ++c) {
        const double value = tile.row(r)[c];
        sums[tile.first_column + c] += value;
        squares[tile.first_column + c] += value * value;
      }
    }
  }
};

// Returns the share of the usual SGD rate that suits these units and values.
double start_visible(const Pretraining& task, Feed& feed, Tensors& tensors) {
  const Vertex& vertex = task.graph[task.vertex];
  std::vector<Moments> parts;
  for (const Index parent : vertex.parents) {
    const std::vector<double> zeros(task.graph[parent].units.width);
    parts.push_back({zeros, zeros});
  }
  const std::vector<Index> rows = spread_rows(feed.rows(), most_rows_for_moments);
  // So few rows make one block, and no two tiles share a column.
  for (std::size_t first = 0; first < rows.size(); first += least_batch_tile_rows) {
    const std::size_t count = std::min<std::size_t>(least_batch_tile_rows, rows.size() - first);
    feed.read({&rows[first], count}, [&](Index p, const Tile& tile) { parts[p].add(tile); });
  }
  double least_scale = vertex.units.type.traits.rate_scale;
  double largest_square = 1;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const Vertex& parent = task.graph[vertex.parents[p]];
    std::vector<float> means, variances;
    for (Index c = 0; c < parent.units.width; ++c) {
      const double mean = parts[p].sums[c] / rows.size();
      means.push_back(mean);
      variances.push_back(variance_share *
                          std::max(parts[p].squares[c] / rows.size() - mean * mean, 0.0));
    }
    parent.units.start(means, variances, Rbm::visible_prefix(vertex, parent), tensors);
    least_scale = std::min<double>(least_scale, parent.units.type.traits.rate_scale);
    const double squares = std::accumulate(parts[p].squares.begin(), parts[p].squares.end(), 0.0);
    if (!std::isfinite(parent.units.type.traits.highest)) {
      largest_square = std::max(largest_square, squares / rows.size() / parent.units.width);
    }
  }
  // The likelihood's curvature grows with the inputs' mean square.
  return least_scale / largest_square;
}

}  // namespace

RbmStart start_rbm(const Pretraining& task, const PretrainSettings& settings, Feed& feed) {
  const Vertex& vertex = task.graph[task.vertex];
  Tensors tensors;
  const double rate_scale = start_visible(task, feed, tensors);

  const Index width = vertex.units.width;
  vertex.units.start(std::vector<float>(width, settings.sparsity_target),
                     std::vector<float>(width, 1), vertex.prefix(), tensors);
  if (settings.hidden_bias || settings.sparsity_target == 0) {
    tensors[vertex.prefix() + "bias"] = Tensor(1, width, settings.hidden_bias.value_or(0));
  }

  // Without pretraining the net gets the start that suits backprop (Glorot and Bengio, 2010).
  Index units = width;
  for (const Index parent : vertex.parents) units += task.graph[parent].units.width;
  const double gain = settings.learning.epochs == 0 ? std::sqrt(2.0) : 0.5;
  start_weights(task.graph, task.vertex, gain / std::sqrt(units), task.key / "start", tensors);
  const bool adam = settings.learning.optimizer == Optimizer::adam;
  return {std::move(tensors), adam ? 0.001 : 0.05 * rate_scale};
}

}  // namespace dbn
