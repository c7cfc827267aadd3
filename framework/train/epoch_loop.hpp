#pragma once

#include <functional>
#include <memory>
#include <string>

#include <dbn/train/checkpoint.hpp>
#include <dbn/train/learner.hpp>
#include <dbn/train/settings.hpp>

namespace dbn {

/// One phase of training, with nothing left to choose.
struct Plan {
  std::string section;  ///< of the description: "pretrain" or "finetune"
  Progress labels;      ///< phase, layer, and the names of loss and validation score
  std::string curves;   ///< the prefix of the tensors that record each epoch
  LearningSettings learning;
  std::span<const float> row_weights;  ///< by row number, or empty
  double automatic_rate = 0;           ///< stands in for learning.rate
  double momentum_warmup = 0;
  Index measure_every = 1;  ///< updates
  bool keep_best = false;   ///< give the best epoch's weights, not the last
  std::optional<Index> patience;
  std::optional<Index> stop_after;  ///< epochs; the schedule still spans learning.epochs
  /// Whether a result is ruined though its loss stayed finite. Then an automatic rate is lowered.
  std::function<bool(const Tensors&)> ruined;
};

/// Fills in `batch` and `epochs` where they are left out: by `updates`, or `usual_epochs`, unless
/// that makes fewer than `least_updates` on few rows, or a great many on very many.
LearningSettings with_length(LearningSettings settings, Index rows, Index usual_epochs,
                             Index least_updates);

using MakeLearner = FunctionRef<std::unique_ptr<Learner>(const Tensors&)>;

/// Trains on `rows`, in a new order each epoch and in batches whose sizes differ by one at most.
/// Each process of a team takes the rows of a batch that it holds.
/// With weights, an epoch holds each row as often as its share says, give or take one.
/// Returns the learner's tensors, and CURVESloss, CURVESvalidation_loss and CURVESvalidation.
/// It reports progress, writes checkpoints, and never returns weights that diverged.
Tensors run_epochs(const Plan& plan, std::span<const Index> rows, const Tensors& start,
                   MakeLearner make_learner, RandomKey key, const Monitor& monitor);

}  // namespace dbn
