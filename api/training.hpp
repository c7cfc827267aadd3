#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <dbn/model.hpp>

namespace dbn {

struct TrainOptions {
  std::vector<Data> unlabelled;  ///< more rows, for all that needs no label
  std::optional<Data> valid;  ///< labelled rows that choose the best epoch, in place of a holdout

  /// train() alone: also score the whole procedure on this many folds. See cross_validation().
  Index folds = 0;
  std::string group;  ///< a column whose rows stay in one fold. It is never learned from.

  /// Written as training goes, and when the observer asks to stop. Remove it once the model is
  /// saved.
  std::filesystem::path checkpoint;
  bool resume = false;  ///< go on from the checkpoint, to the same bits as an unbroken run

  Runtime runtime;
};

/// Pretrains the hidden layers greedily and, if there is a head or a `finetune.method`, fine-tunes
/// them. The target is the description's `data.target`, or else the data's labels. In a team, data
/// that is moved in is let go of, but for this process's share.
Model train(const Description& description, Data data, TrainOptions options = {});

Model pretrain(const Description& description, Data data, TrainOptions options = {});

/// Starts from the model's RBMs; backprop starts from its up-down or DBM stage, or its encoder.
/// `assignments` may change `finetune.*`, `data.target`,
/// `seed` and `precision`, and "head=classifier" adds or replaces the head.
Model finetune(const Model& model, Data data, const std::vector<std::string>& assignments = {},
               const TrainOptions& options = {});

/// Accuracy, or RMSE, on the held-out rows of each fold.
struct CrossValidation {
  std::string metric;
  std::vector<double> scores;
  std::vector<double> without_pretraining;
  std::vector<double> baselines;
};

/// What train() measured with TrainOptions::folds.
std::optional<CrossValidation> cross_validation(const Model& model);

}  // namespace dbn
