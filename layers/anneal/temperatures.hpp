#pragma once

#include <cmath>

#include <dbn/compute/random.hpp>
#include <dbn/layers/anneal/spin_glass.hpp>

namespace dbn::annealing {

/// In the glass's units.
struct TemperatureRange {
  double hot = 1;
  double cold = 1;

  /// Step `step` of `steps` that fall by a constant factor. A single one is cold.
  float at(Index step, Index steps) const {
    return steps > 1 ? hot * std::pow(cold / hot, step / (steps - 1.0)) : cold;
  }
};

/// From where the glass starts to freeze to where it is frozen, judged by what flips cost in a few
/// local minima.
TemperatureRange choose_temperatures(const SpinGlass& glass, RandomKey key);

}  // namespace dbn::annealing
