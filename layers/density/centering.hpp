#pragma once

#include <array>
#include <vector>

#include <dbn/compute/product.hpp>
#include <dbn/units/unit_block.hpp>

namespace dbn {

/// The centering trick, as a change to the gradient (Melchior, Fischer and Wiskott, 2016). For two
/// coupled sides v and h with running means mu and lambda, and <.> the data's sum less the model's:
///   G = <(v - mu)(h - lambda)'>   for W,    <v> - G lambda   for a,    <h> - G' mu   for b.
class Centering {
 public:
  /// Two coupled sides, by their place in `sides`. They may be the same.
  using Pair = std::pair<Index, Index>;

  /// Reads the running means if `tensors` come from a checkpoint.
  Centering(std::span<UnitBlock* const> sides, std::span<const Pair> pairs, const Tensors& tensors);

  void start(Index rows);
  void note(Index side, bool model, const Tile& values);
  /// Adds to the biases' gradients, with `weight` as the share of the generative gradient.
  void correct_biases(float weight);
  /// What turns one pair's plain gradient into G. It follows correct_biases().
  Term weight_term(Pair pair) const { return {sides_[pair.first].left, sides_[pair.second].right}; }

  void save(Tensors& tensors) const;

 private:
  struct Side {
    UnitBlock* units;
    std::vector<Index> neighbours;
    std::array<TileStore, 2> values;                 ///< of the data, and of the model
    std::array<std::vector<double>, 2> projections;  ///< for each row, (values - offsets) . offsets
    Buffer offsets;
    Buffer difference;  ///< <values>
    LeftMatrix left;    ///< [mu, <v>]
    RightMatrix right;  ///< -[<h>; lambda]
  };

  void track_means(Side& side) const;
  void project(Side& side) const;
  void correct_bias(Side& side, float weight) const;

  std::vector<Side> sides_;
  Index rows_ = 0;
  bool has_means_ = false;
};

}  // namespace dbn
