#pragma once

#include <dbn/graph/feed.hpp>

namespace dbn {

/// An RBM's tensors before training: small random weights, and visible units that match the
/// moments of the data.
Tensors start_rbm(const Pretraining& task, const PretrainSettings& settings, Feed& feed);

}  // namespace dbn
