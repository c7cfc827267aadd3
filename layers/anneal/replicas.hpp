#pragma once

#include <array>
#include <cmath>

#include <dbn/compute/buffer.hpp>
#include <dbn/compute/random.hpp>
#include <dbn/layers/anneal/spin_glass.hpp>

namespace dbn::annealing {

struct Candidate {
  double energy = HUGE_VAL;
  Spins spins;
};

/// Sixteen Metropolis chains on one glass, each in a vector lane and at a temperature of its own.
/// While many spins move, a field is summed when it is needed. When few do, the fields are kept up
/// to date instead, and a flip that every replica refuses costs one comparison.
class alignas(64) Replicas {
 public:
  static constexpr Index count = line_floats;

  /// Starts from random states. The glass must outlive the object.
  Replicas(const SpinGlass& glass, RandomKey key);

  /// Offers each spin one flip.
  void sweep();

  Spins spins(Index replica) const;
  double energy(Index replica) const { return energies_[replica]; }
  /// What flipping a spin would add to the energy, just after settle().
  float cost(Index replica, Index spin) const {
    return -2 * spins_[spin * count + replica] * fields_[spin * count + replica];
  }
  /// The lowest energy at the end of any sweep, up to rounding.
  double record() const { return latest_.energy; }

  /// Works out fields and energies afresh in f64, and gives the best state so far.
  const Candidate& settle();

  std::array<float, count> temperatures{};

 private:
  void note_record();
  void check_record();

  const SpinGlass* glass_;
  RandomKey key_;
  Index sweeps_ = 0;
  bool cached_ = true;     ///< whether sweeps keep the fields
  Buffer spins_, fields_;  ///< spins x count
  std::array<double, count> energies_{};
  Candidate latest_;  ///< the record by the running energies; without spins once it is checked
  Candidate best_;    ///< the record by exact energies
};

}  // namespace dbn::annealing
