#pragma once

#include <filesystem>
#include <optional>

#include <dbn/model.hpp>

// Weights as a folder of .npy files. For each RBM: weights.npy (visible x hidden, with the parents
// one below the other), visible_bias.npy, hidden_bias.npy, and the units' own parameters in the
// same way. A single RBM's lie in the folder itself, a stack's in LAYER/, and those of later stages
// in STAGE/LAYER/.
namespace dbn {

void export_weights(const Model& model, const std::filesystem::path& folder);

/// With `data`, the columns' encoding is chosen as training would choose it. Without, there is one
/// input, which takes its values as they are, and whose units are `bernoulli` unless they are
/// named.
Model import_weights(const Description& description, const std::filesystem::path& folder,
                     const std::optional<Data>& data = {}, const Runtime& runtime = {});

}  // namespace dbn
