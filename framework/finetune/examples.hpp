#pragma once

#include <vector>

#include <dbn/graph/net.hpp>
#include <dbn/train/learner.hpp>

namespace dbn {

/// Some labelled rows of a data set. To an autoencoder every row is labelled, by itself.
struct Examples {
  const EncodedRows& inputs;
  const EncodedTargets& targets;
  std::span<const Index> rows;

  double weight(Index i) const { return inputs.weights().empty() ? 1 : inputs.weights()[rows[i]]; }
  Examples only(std::span<const Index> some) const { return {inputs, targets, some}; }
};

/// A weight for each class, with a mean of 1 over the training rows. Empty for regression.
std::vector<float> class_weights(const Node& setting, const Target& target);

/// Writes  output - input  for a tile of a decoder, or with `has_holes` 0 for a missing cell.
/// Returns the sum of the squares.
double decoding_errors(const Vertex& input, const EncodedRows& data, std::span<const Index> rows,
                       bool has_holes, const Tile& output, const Tile& errors);

/// For classes the loss is the Brier score, which follows the error rate more closely than log loss
/// does, and the error rate is shown. For values it is the squared error of the scaled targets, and
/// for an autoencoder that of a row's inputs.
Validation score_net(const Net& net, const Examples& examples, std::span<const float> weights);

/// The same for a head that ignores its inputs: the class shares, or the mean.
Validation score_baseline(const Target& target, const Examples& examples,
                          std::span<const float> weights);

}  // namespace dbn
