#pragma once

#include <dbn/layers/rbm/gibbs.hpp>

namespace dbn {

/// Parallel tempering. Copies of each chain run at inverse temperatures from 1 down to 0, where the
/// units are independent, and neighbours swap their states by the Metropolis rule.
class Ladder {
 public:
  Ladder(const Rbm& rbm, Index temperatures);

  /// One Gibbs step and one round of swaps. `chains` holds the hidden states, the RBM's own first.
  void step(Tensor& chains, Counts counts, Index update, RandomKey key);

 private:
  const Rbm& rbm_;
  Gibbs gibbs_;
  Index temperatures_;
};

}  // namespace dbn
