#pragma once

#include <cmath>
#include <vector>

#include <dbn/base/function_ref.hpp>
#include <dbn/compute/buffer.hpp>
#include <dbn/compute/random.hpp>

namespace dbn {

/// Parallel tempering's chains: equal rungs of rows, whose beta falls evenly from 1 to 0.
struct Rungs {
  Index temperatures;
  Index rows;  ///< of one rung

  std::vector<float> betas() const {
    std::vector<float> found;
    for (Index t = 0; t < temperatures; ++t) {
      found.insert(found.end(), rows, 1 - static_cast<float>(t) / (temperatures - 1));
    }
    return found;
  }

  /// Tries every other pair of neighbours, in turns, by the Metropolis rule. `gains` are what each
  /// chain's beta multiplies in its log weight.
  void exchange(std::span<const double> gains, Index turn, RandomKey key,
                FunctionRef<void(Index cold, Index hot)> swap) const {
    const ScratchTile uniform(
        {nullptr, 1, temperatures * rows, round_up(temperatures * rows, line_floats)});
    key.uniform(uniform);
    for (Index t = turn % 2; t + 1 < temperatures; t += 2) {
      for (Index cold = t * rows, hot = cold + rows; cold < (t + 1) * rows; ++cold, ++hot) {
        if (std::log(uniform.data[cold]) < (gains[hot] - gains[cold]) / (temperatures - 1))
          swap(cold, hot);
      }
    }
  }
};

}  // namespace dbn
