#pragma once

#include <vector>

#include <dbn/layers/anneal/crowd.hpp>
#include <dbn/layers/anneal/temperatures.hpp>

namespace dbn::annealing {

/// Groups of replicas that look for a low energy, spread over the threads. They start on a ladder
/// of temperatures, the first replica on its hottest rung.
class Search {
 public:
  /// With `bytes`, a Crowd cools in each group's place and hands it its best states at the end.
  Search(const SpinGlass& glass, Index groups, TemperatureRange range, RandomKey key,
         const std::optional<ByteGlass>& bytes = {});

  /// Simulated annealing: the sweeps [begin, end) of `total`, over which every replica cools.
  void cool(Index begin, Index end, Index total);
  /// Parallel tempering: sweeps on the ladder, between which neighbours may trade temperatures.
  void temper(Index sweeps);
  /// Lets every replica fall into its local minimum, and gives the best state that was seen, with
  /// the patches in which others are better.
  Spins finish();

  /// For showing progress: about the lowest energy so far.
  double record() const;
  /// The state on a rung of the ladder.
  Spins spins_on(Index rung) const;

 private:
  void trade_temperatures();
  void take_over_from_crowd(Index group);

  const SpinGlass& glass_;
  TemperatureRange range_;
  RandomKey key_;
  std::vector<Replicas> groups_;
  std::vector<Crowd> crowds_;  ///< one for each group, or none
  std::vector<Index> ladder_;  ///< the replica on each rung
  Index trades_ = 0;
};

}  // namespace dbn::annealing
