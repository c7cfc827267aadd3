#pragma once

#include <vector>

#include <dbn/layers/anneal/replicas.hpp>
#include <dbn/layers/anneal/temperatures.hpp>

namespace dbn::annealing {

/// Groups of replicas that look for a low energy, spread over the threads. They start on a ladder
/// of temperatures, the first replica on its hottest rung.
class Search {
 public:
  Search(const SpinGlass& glass, Index groups, TemperatureRange range, RandomKey key);

  /// Simulated annealing: the sweeps [begin, end) of `total`, over which every replica cools.
  void cool(Index begin, Index end, Index total);
  /// Parallel tempering: sweeps on the ladder, between which neighbours may trade temperatures.
  void temper(Index sweeps);
  /// Lets every replica fall into its local minimum, and gives the best state that was seen, with
  /// the patches in which others are better.
  Spins finish();

  /// The lowest energy so far, up to rounding.
  double record() const;
  /// The state on a rung of the ladder.
  Spins spins_on(Index rung) const;

 private:
  void trade_temperatures();

  const SpinGlass& glass_;
  TemperatureRange range_;
  RandomKey key_;
  std::vector<Replicas> groups_;
  std::vector<Index> ladder_;  ///< the replica on each rung
  Index trades_ = 0;
};

}  // namespace dbn::annealing
