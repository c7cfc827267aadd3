#pragma once

#include <dbn/compute/weights.hpp>
#include <dbn/layers/density/draw.hpp>
#include <dbn/layers/density/states.hpp>

namespace dbn {

/// The couplings within one block. Its units cannot be drawn at once, so they take turns, and each
/// change is added to the field of the others.
class Lateral {
 public:
  /// Units with finitely many states and no own parameters.
  static bool suits(const Units& units);

  Lateral(const UnitBlock& units, const Weights& weights);

  /// Call it whenever the weights have changed.
  void refresh(const Weights& weights);
  /// Zeroes what would couple a unit, or a one-hot group, to itself.
  void clear_diagonal(const Tile& couplings) const;

  /// One turn for each unit that is not `known`, in a tile of whole rows. `field` includes the
  /// couplings to `state`. The tap sees the field that each unit felt in its turn.
  void sweep(const Tile& field, const Tile& state, const Tensor* known, Tempering tempering,
             DrawKey key, DrawTap tap) const;

 private:
  /// p(state) for each state of a variable, given the field of its whole row.
  void find_odds(const Variable& variable, const float* field, std::span<float> odds) const;

  Index width_;
  Index stride_;
  std::vector<Variable> variables_;
  std::vector<float> own_energies_;  ///< of each state of a variable
  mutable Buffer rows_;              ///< the couplings, row-major; tiles of it are only read
};

}  // namespace dbn
