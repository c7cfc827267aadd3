#pragma once

#include <dbn/base/index.hpp>

namespace dbn {

enum class Optimizer { sgd, adam };

/// One update. With g = gradient_scale * gradient:
///   sgd:   m = momentum m - rate (g + decay w);   w += m
///   adam:  m and v are running means of g and g^2;   w -= rate (m^ / sqrt(v^ + 1e-16) + decay w)
struct Step {
  Optimizer optimizer = Optimizer::sgd;
  float rate = 0;
  float momentum = 0;
  float decay = 0;
  float gradient_scale = 1;
  Index number = 0;  ///< updates before this one
};

constexpr Index moment_count(Optimizer optimizer) { return optimizer == Optimizer::adam ? 2 : 1; }

/// Updates `count` values, a multiple of 16. `moments` holds moment_count() arrays, `moment_stride`
/// floats apart.
void apply_step(const Step& step, const float* gradient, Index count, float* values, float* moments,
                Index moment_stride);

}  // namespace dbn
