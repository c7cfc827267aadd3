#pragma once

#include <vector>

#include <dbn/layers/rbm/learning/observed.hpp>

namespace dbn {

/// The exact gradient of log p(y | x). With e_y = [y is the label] - p(y | x), and m_y the hidden
/// mean under label y, it is  e_y  for the label's bias,  e_y m_y  for its weights, and the sum of
/// those over y for the hidden field. Rows without a label add nothing.
class Discriminative {
 public:
  explicit Discriminative(Rbm& rbm);

  /// Adds the gradient of the label's bias.
  void start(Observed& observed);
  /// Adds the gradient by the hidden field to a tile, and notes that of the label's weights.
  void add_field_gradient(LabelPosterior& posterior, const Tile& gradient);
  /// The gradient of the label's weights, once all tiles are in, beside the stacked product.
  Term label_term();

 private:
  Rbm& rbm_;
  Index classes_;
  Tiling tiling_;
  std::vector<std::vector<float>> errors_;  ///< for each class and row
  std::vector<std::vector<float>> labels_;  ///< the same, one-hot
  Buffer sums_;                             ///< for each block of rows and class, one padded row
  SparseMatrix adder_;                      ///< adds up the blocks
  RightMatrix packed_sums_;
};

}  // namespace dbn
