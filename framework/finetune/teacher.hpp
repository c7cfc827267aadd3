#pragma once

#include <vector>

#include <dbn/finetune/examples.hpp>

namespace dbn {

/// Lets backprop learn from rows without a label. Their target is the classifier's own answer
/// without noise, which it has to give again under dropout and the adversary's move
/// (after Miyato, Maeda, Koyama and Ishii, 2018).
class Teacher {
 public:
  static constexpr Index rows_per_label = 3;

  /// Draws from the training rows and from all without a label, as far as this process holds them.
  Teacher(const Examples& training, double weight, const Team& team);

  /// `labelled`, followed by the rows drawn for this update.
  std::span<const Index> batch(std::span<const Index> labelled, Index classes, RandomKey key);

  /// Keeps the answer in row `r` of a head's tile. Writes the gradient, by the field, of
  /// -log p(the likeliest class), which leads an adversary to the nearest other class.
  void keep_answer(const Tile& output, Index r, float* gradient);
  /// Writes the gradient of the weighted cross-entropy against that answer.
  void compare(const Tile& output, Index r, float* gradient) const;

 private:
  float weight_;  ///< of one row
  std::vector<Index> pool_;
  std::vector<Index> batch_;
  Tensor answers_;
};

}  // namespace dbn
