#pragma once

#include <map>
#include <optional>
#include <string>

#include <dbn/model.hpp>

// New rows from a model's generative stage, and new cells for old rows.
namespace dbn {

struct SampleOptions {
  Index rows = 100;
  Index steps = 1000;  ///< Gibbs steps in each row's own chain; the first half anneals
  /// Cells to hold fixed, by column, as a file would have them. The target's column gives the
  /// class.
  std::map<std::string, std::string> given;
  Index length = 100;  ///< the total of a row of counts
  bool means = false;  ///< give the last step's means, which look smoother, in place of its states
  Index seed = 1;
  double temperature = 1;  ///< divides the biases and couplings; in a stack, those of the top RBM
};

Columns sample(const Model& model, const SampleOptions& options = {});

struct ImputeOptions {
  Index steps = 500;  ///< Gibbs steps; all but the first fifth are averaged
  Index seed = 1;
};

/// All columns of `data`, with each empty cell that the model reads filled: a number by its mean
/// given the rest of the row, a category by its likeliest level. Other cells are as they were.
Columns impute(const Model& model, const Data& data, const ImputeOptions& options = {});

}  // namespace dbn
