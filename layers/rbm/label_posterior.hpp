#pragma once

#include <vector>

#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {

/// p(y | x) of an RBM with a label part, exactly. With o the hidden field without the label, U_y
/// the label's weights and d_y its bias:  p(y | x) = softmax over y of  d_y + A(o + U_y).
class LabelPosterior {
 public:
  explicit LabelPosterior(const Rbm& rbm);

  /// The label's own entry of `visible` is not read.
  void infer(Signals visible, Index rows);

  /// rows x classes
  const Tensor& probabilities() const { return probabilities_; }
  /// For each row, log of the sum over y of exp(d_y + A(o + U_y)).
  const std::vector<double>& log_totals() const { return log_totals_; }
  /// Fills a tile with the hidden field  o + U_y.
  void field_with(Index label, const Tile& field);

 private:
  const Rbm& rbm_;
  Index part_;
  std::vector<Buffer> label_weights_;
  TileStore fields_;
  Tensor probabilities_;
  std::vector<double> log_totals_;
};

}  // namespace dbn
