#pragma once

#include <array>
#include <string>

namespace dbn {

/// Each phase of training works on a copy, so a model keeps its RBMs. `finetuned` is the result of
/// backprop, an autoencoder's too.
enum class Stage { pretrained, finetuned, up_down, dbm };

/// In the order of training. A model has `up_down` or `dbm`, but never both.
inline constexpr std::array all_stages{Stage::pretrained, Stage::up_down, Stage::dbm,
                                       Stage::finetuned};

inline std::string stage_name(Stage stage) {
  return std::array{"pretrained", "finetuned", "up-down", "dbm"}.at(
      static_cast<std::size_t>(stage));
}

/// What the names of a stage's tensors start with in a model file.
inline std::string stage_prefix(Stage stage) { return stage_name(stage) + '/'; }

}  // namespace dbn
