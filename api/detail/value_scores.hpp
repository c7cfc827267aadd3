#pragma once

#include <cmath>

#include <dbn/evaluation.hpp>

namespace dbn::detail {

/// The errors of predicted values, both measured from the training mean, which is the baseline.
struct ValueScores {
  Index cells = 0;
  double sum = 0, of_truth = 0, of_errors = 0;

  /// A missing truth is passed over.
  void add(double predicted, double truth) {
    if (std::isnan(truth)) return;
    ++cells;
    sum += truth;
    of_truth += truth * truth;
    of_errors += std::pow(predicted - truth, 2);
  }

  Score rmse(double scale) const {
    return {scale * std::sqrt(of_errors / cells), scale * std::sqrt(of_truth / cells)};
  }
  Score r2() const { return {r2_of(of_errors), r2_of(of_truth)}; }

 private:
  double r2_of(double errors) const {
    const double variance = of_truth - sum * sum / cells;
    if (variance > 1e-12 * of_truth) return 1 - errors / variance;
    return errors == 0 ? 1 : 0;  // a constant target, by scikit-learn's convention
  }
};

}  // namespace dbn::detail
