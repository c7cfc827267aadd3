#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <dbn/compute/buffer.hpp>
#include <dbn/layers/anneal/problem.hpp>

namespace dbn::annealing {

using Spins = std::vector<std::int8_t>;

/// The one form in which every problem is solved: for s in {-1, 1},
///   E(s) = sum_i bias_i s_i + sum_{i<j} weight_ij s_i s_j,
/// which is the problem's energy less `offset`, in units of `unit`. Variables that no term needs
/// have no spin. Spins that follow each other are seldom linked, so that their updates can overlap.
struct SpinGlass {
  struct Link {
    std::int32_t spin;
    float weight;
  };

  explicit SpinGlass(const Problem& problem);

  Index size() const { return std::ssize(biases); }
  /// About the cycles that one sweep takes.
  Index work() const { return 8 * size() + std::ssize(links); }
  bool dense() const { return std::ssize(links) > 32 * size(); }
  std::span<const Link> links_of(Index spin) const {
    return {links.data() + starts[spin], links.data() + starts[spin + 1]};
  }

  /// dE / ds_i. Flipping the spin adds -2 s_i times this to the energy.
  double field(const Spins& spins, Index spin) const;
  double energy(const Spins& spins) const;
  /// Flips single spins while that lowers the energy.
  void descend(Spins& spins) const;
  /// Takes over each connected patch in which `other`, or its mirror image, differs for the better.
  void adopt_patches(Spins& spins, const Spins& other) const;

  double offset = 0;
  double unit = 1;           ///< a power of two that brings the weights into the range of floats
  Index repeated_pairs = 0;  ///< terms that were added to an earlier one of the same two variables
  std::vector<Index> variables;  ///< the problem's, for each spin
  std::vector<double> biases;
  std::vector<Index> starts{0};  ///< spin i has the links [starts[i], starts[i + 1])
  std::vector<Link> links;
  std::vector<double> exact_weights;  ///< of the links

  /// If a quarter of all pairs are linked, the weights once more, in whole rows of `stride` floats.
  Buffer matrix;
  Index stride = 0;
};

}  // namespace dbn::annealing
