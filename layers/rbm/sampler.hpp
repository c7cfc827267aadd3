#pragma once

#include <map>
#include <vector>

#include <dbn/layers/rbm/clamp.hpp>
#include <dbn/layers/rbm/stack.hpp>

namespace dbn {

/// Chains over a tree of RBMs whose inputs are partly known: Gibbs steps in the top RBM, and passes
/// down through the others. That is exact in the long run unless something is known below the top
/// RBM's own parents. Then each step also passes up, which is an approximation.
class Sampler {
 public:
  /// `clamps` has an entry for each input. The chains start from its values.
  Sampler(const Stack& stack, std::vector<Index> tree, std::map<Index, Clamp> clamps);

  bool exact() const { return !passes_up_; }

  /// Until the next call, the top RBM runs at this inverse temperature.
  void temper(float beta);
  /// Sees each tile of the inputs after the known values are put back into its state.
  using Tap = FunctionRef<void(Index input, const Drawn& drawn)>;
  void step(RandomKey key);
  void step(RandomKey key, Tap tap);

 private:
  void advance(RandomKey key, bool to_inputs, Tap tap);
  void up(Index vertex, RandomKey key);
  void down(Index vertex, RandomKey key, Tap tap);

  const Stack& stack_;
  std::vector<Index> tree_;  ///< the top RBM is last
  std::map<Index, Clamp> clamps_;
  std::map<Index, Gibbs> chains_;
  std::map<Index, LeftMatrix*> as_visible_;  ///< where the RBM above holds a vertex's state
  std::vector<Index> clamped_;               ///< the inputs of which something is known
  bool passes_up_ = false;
};

}  // namespace dbn
