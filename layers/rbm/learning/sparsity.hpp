#pragma once

#include <dbn/compute/tile_math.hpp>
#include <dbn/compute/tiling.hpp>
#include <dbn/train/settings.hpp>

namespace dbn {

/// Pulls each hidden unit's running mean activity to a target, by adding  cost (target - activity)
/// to the data's hidden means. That moves weights and biases alike.
class Sparsity {
 public:
  Sparsity(const PretrainSettings& settings, Index width, const Tensors& tensors)
      : target_(settings.sparsity_target),
        cost_(settings.sparsity_cost),
        activity_(tensors.contains(name) ? tensor_of_shape(tensors, name, 1, width)
                                         : Tensor(1, width, target_)),
        push_(round_up(width, line_floats)) {}

  void start(Index rows) {
    batch_ = Tensor(rows, activity_.columns);
    for (Index c = 0; c < activity_.columns; ++c) push_[c] = cost_ * (target_ - activity_(0, c));
  }
  void push(const Tile& means) {
    write_block(means, batch_);
    add_bias(means, push_.data());
  }
  void finish() {
    for (float& activity : activity_.values) activity *= memory;
    for (Index r = 0; r < batch_.rows; ++r) {
      for (Index c = 0; c < batch_.columns; ++c)
        activity_(0, c) += (1 - memory) / batch_.rows * batch_(r, c);
    }
  }
  void save(Tensors& tensors) const { tensors[name] = activity_; }

 private:
  static constexpr float memory = 0.9F;
  static constexpr const char* name = "#activity";

  float target_, cost_;
  Tensor activity_, batch_;
  Buffer push_;
};

}  // namespace dbn
