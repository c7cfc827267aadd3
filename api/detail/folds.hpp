#pragma once

#include <dbn/training.hpp>

namespace dbn::detail {

/// Trains from nothing on each fold, scaling and pretraining included, with and without
/// pretraining. Gives folds x {score, score without pretraining, baseline}.
Tensor score_folds(const Graph& graph, const Data& data, const TrainOptions& options,
                   Checkpoint& checkpoint);

}  // namespace dbn::detail
