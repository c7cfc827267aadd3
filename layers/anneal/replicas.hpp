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

/// Where a sweep gets each spin's field from.
enum class Fields {
  summed,   ///< from the neighbours' spins: best while many spins move
  kept,     ///< each flip updates the neighbours' fields, so a refused one costs one comparison
  in_rows,  ///< the same with a row of fields for each replica, to which a flip adds a matrix row
};

/// Sixteen Metropolis chains on one glass, each in a vector lane and at a temperature of its own.
class alignas(64) Replicas {
 public:
  static constexpr Index count = line_floats;

  /// Starts from random states. The glass must outlive the object.
  Replicas(const SpinGlass& glass, RandomKey key);

  /// Offers each spin one flip.
  void sweep();

  Spins spins(Index replica) const;
  /// Must be followed by settle().
  void set_spins(Index replica, const Spins& state);
  double energy(Index replica) const { return energies_[replica]; }
  /// What flipping a spin would add to the energy, just after settle().
  float cost(Index replica, Index spin) const;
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
  Fields mode_;
  Buffer spins_;   ///< spins x count
  Buffer fields_;  ///< the same, or in rows count x stride
  std::array<double, count> energies_{};
  Candidate latest_;  ///< the record by the running energies; without spins once it is checked
  Candidate best_;    ///< the record by exact energies
};

/// Where a field that is kept lies.
inline Index field_place(const SpinGlass& glass, Index replica, Index spin) {
  return glass.matrix.empty() ? spin * Replicas::count + replica : replica * glass.stride + spin;
}

}  // namespace dbn::annealing
