#pragma once

#include <array>
#include <vector>

#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {

/// The centering trick, as a change to the gradient (Melchior, Fischer and Wiskott, 2016). With
/// running means mu of v and lambda of h, and <.> the data's sum less the model's:
///   G = <(v - mu)(h - lambda)'>   for W,    <v> - G lambda   for a,    <h> - G' mu   for b.
class Centering {
 public:
  /// Reads the running means if `tensors` come from a checkpoint.
  Centering(Rbm& rbm, const Tensors& tensors);

  void start(Index rows);
  /// Keeps a tile of side `part`, or of the hidden side for rbm.parts().
  void note(Index side, bool model, const Tile& values);
  /// Adds to the biases' gradients, with `weight` as the share of the generative gradient.
  void correct_biases(float weight);
  /// What turns one part's plain gradient into G. It follows correct_biases().
  Term weight_term(Index part) const { return {sides_[part].left, right_}; }

  void save(Tensors& tensors) const;

 private:
  struct Side {
    UnitBlock* units;
    std::array<TileStore, 2> values;  ///< of the data, and of the model
    Buffer offsets;
    Buffer difference;  ///< <values>
    LeftMatrix left;    ///< [mu, <v>]
  };
  using RowScalars = std::array<std::vector<double>, 2>;

  void track_means(Side& side) const;
  void add_projections(Side& side, RowScalars& projections) const;
  void correct_bias(Side& side, const RowScalars& projections, float weight) const;

  std::vector<Side> sides_;
  Index rows_ = 0;
  bool has_means_ = false;
  RightMatrix right_;  ///< -[<h>; lambda]
};

}  // namespace dbn
