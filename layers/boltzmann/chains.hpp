#pragma once

#include <dbn/layers/boltzmann/machine.hpp>
#include <dbn/layers/density/density.hpp>

namespace dbn {

/// A batch of states of a machine, updated a block at a time: by Gibbs sampling, or by mean field.
class Chains {
 public:
  using Tap = Sampler::Tap;

  explicit Chains(const Machine& machine);

  /// Every vertex is free. Those in `values` start from their first rows, and the others at zero.
  void start(Index rows, const Values& values = {});
  /// Starts from the clamps, whose known values then stay. No `known` tensor is a block all known.
  void hold(Clamps clamps);

  /// Chains then feel the field  base + beta (field - base).  No base for a vertex is zero.
  void temper(float beta, std::map<Index, Buffer> bases = {});
  /// Chain r then has its couplings multiplied by betas[r].
  void temper_couplings(std::vector<float> betas);

  /// Hands over each tile of a vertex's untempered field.
  void field(Index vertex, TileFunction take) const;
  void update(Index vertex, DrawKey key, DrawTap tap);
  /// Updates each free vertex: the machine's inner ones, and then its outer ones.
  void sweep(DrawKey key, Tap tap = [](Index, const Drawn&) {});
  /// Infers what is free by `most` sweeps, or by one of means if none of it is coupled. The tap
  /// sees the last.
  void settle(Index most, DrawKey key, Tap tap = [](Index, const Drawn&) {});

  Index rows() const { return rows_; }
  const Values& states() const { return states_; }

  /// totals += the sum of s'Wt over the couplings among `vertices`.
  void add_couplings(std::span<const Index> vertices, double scale, std::span<double> totals) const;

 private:
  bool is_free(Index vertex) const;
  Tempering tempering(Index vertex) const;
  void set(Index vertex, const Tensor& values);
  /// The products from a vertex's free neighbours, or from those that are held.
  std::vector<Term> terms(Index vertex, bool free) const;

  const Machine& machine_;
  Index rows_ = 0;
  Values states_;
  std::map<Index, LeftMatrix> operands_;
  std::vector<Index> free_;
  Clamps partial_;                                  ///< free vertices with known cells
  mutable std::map<Index, TileStore> held_fields_;  ///< what a free vertex gets from held ones
  std::vector<float> betas_;
  std::map<Index, Buffer> bases_;
};

}  // namespace dbn
