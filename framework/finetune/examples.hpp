#pragma once

#include <vector>

#include <dbn/graph/net.hpp>
#include <dbn/train/learner.hpp>

namespace dbn {

/// Some labelled rows of a data set.
struct Examples {
  const EncodedRows& inputs;
  const EncodedTargets& targets;
  std::span<const Index> rows;

  double weight(Index i) const { return inputs.weights().empty() ? 1 : inputs.weights()[rows[i]]; }
  Examples only(std::span<const Index> some) const { return {inputs, targets, some}; }
};

/// A weight for each class, with a mean of 1 over the training rows. Empty for regression.
std::vector<float> class_weights(const Node& setting, const Target& target);

/// Scores a head's outputs, one for each example. For classes the loss is the Brier score, which
/// follows the error rate more closely than log loss does, and the error rate is shown. For values
/// it is the squared error of the scaled targets, and the unexplained share of variance is shown.
Validation score_outputs(const Tensor& outputs, const Examples& examples,
                         std::span<const float> weights);

/// The same for a model that ignores its inputs: the class shares, or the mean.
Validation score_baseline(const Target& target, const Examples& examples,
                          std::span<const float> weights);

}  // namespace dbn
