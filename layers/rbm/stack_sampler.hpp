#pragma once

#include <map>
#include <vector>

#include <dbn/layers/rbm/stack.hpp>

namespace dbn {

/// Chains over a tree of RBMs whose inputs are partly known: Gibbs steps in the top RBM, and passes
/// down through the others. That is exact in the long run unless something is known below the top
/// RBM's own parents. Then each step also passes up, which is an approximation.
class StackSampler : public Sampler {
 public:
  StackSampler(const Stack& stack, std::vector<Index> tree, Clamps clamps);

  bool exact() const override { return !passes_up_; }
  /// Both act on the top RBM alone.
  void anneal(float share) override;
  void temper(float beta) override;
  void step(RandomKey key) override;
  void step(RandomKey key, Tap tap) override;

 private:
  void advance(RandomKey key, bool to_inputs, Tap tap);
  void up(Index vertex, RandomKey key);
  void down(Index vertex, RandomKey key, Tap tap);

  const Stack& stack_;
  std::vector<Index> tree_;  ///< the top RBM is last
  Clamps clamps_;
  std::vector<Buffer> independent_biases_;  ///< of the top RBM
  std::map<Index, Gibbs> chains_;
  std::map<Index, LeftMatrix*> as_visible_;  ///< where the RBM above holds a vertex's state
  std::vector<Index> clamped_;               ///< the inputs of which something is known
  bool passes_up_ = false;
  float label_pull_ = 1;
};

}  // namespace dbn
