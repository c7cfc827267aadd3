#include <dbn/compute/buffer.hpp>
#include <dbn/compute/optimizer.hpp>

#include "support/tensors.hpp"

namespace dbn::test {

TEST_CASE("SGD with momentum and AdamW follow their published formulas") {
  for (const Optimizer optimizer : {Optimizer::sgd, Optimizer::adam}) {
    constexpr double rate = 0.01, momentum = 0.8, decay = 0.3, scale = 0.25, l1 = 0.1;
    Dice dice(3);
    Buffer values(16, 1), first(16), second(16), gradient(16);
    std::vector<double> w(16, 1), m(16), v(16);
    for (Index t = 1; t <= 30; ++t) {
      for (float& g : gradient) g = dice.normal() + 0.5;
      apply_step({optimizer, rate, momentum, decay, scale, t - 1, l1}, gradient.data(), 16,
                 {values.data(), first.data(), second.data()});
      for (std::size_t i = 0; i < 16; ++i) {
        const double g = scale * gradient[i];
        const double shrink = decay * w[i] + std::copysign(l1, w[i]);
        if (optimizer == Optimizer::sgd) {
          m[i] = momentum * m[i] - rate * (g + shrink);
          w[i] += m[i];
          continue;
        }
        m[i] = momentum * m[i] + (1 - momentum) * g;
        v[i] = 0.999 * v[i] + 0.001 * g * g;
        const double unbiased = m[i] / (1 - std::pow(momentum, t));
        w[i] -= rate * (unbiased / std::sqrt(v[i] / (1 - std::pow(0.999, t))) + shrink);
      }
    }
    // Adam's square root is an estimate: 3 digits of a path that is at most 0.3 long.
    const double tolerance = optimizer == Optimizer::sgd ? 1e-6 : 3e-4;
    for (std::size_t i = 0; i < 16; ++i) CHECK(std::abs(values[i] - w[i]) < tolerance);
  }
}

}  // namespace dbn::test
