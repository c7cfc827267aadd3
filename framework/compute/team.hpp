#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <dbn/base/index.hpp>

namespace dbn {

/// The processes that share one job. All of them make the same calls, in the same order, from the
/// thread that called the library. This class itself is a process that works alone.
class Team {
 public:
  virtual ~Team() = default;

  virtual Index rank() const { return 0; }
  virtual Index size() const { return 1; }
  /// Replaces each value by its sum over the team.
  virtual void sum(std::span<float> /*values*/) {}
  virtual void sum(std::span<double> /*values*/) {}
  /// Gives rank 0 the whole of `values`, of which rank r has filled [starts[r], starts[r + 1]).
  virtual void gather(std::span<float> /*values*/, std::span<const Index> /*starts*/) {}

  bool leads() const { return rank() == 0; }
  /// Whether any process says so.
  bool any(bool own) {
    double count = own ? 1 : 0;
    sum({&count, 1});
    return count > 0;
  }

  /// Where a row stands in any batch. The golden ratio spreads every run of rows evenly.
  static std::uint32_t place(Index row) { return static_cast<std::uint32_t>(row) * 0x9E3779B9U; }
  /// Each rank holds one range of places, so on any number of ranks its share of a batch is one
  /// run.
  Index holder(Index row) const { return place(row) * size() >> 32; }
  bool holds(Index row) const { return holder(row) == rank(); }

  std::vector<Index> held(std::span<const Index> rows) const {
    std::vector<Index> own;
    std::ranges::copy_if(rows, std::back_inserter(own), [&](Index row) { return holds(row); });
    return own;
  }

  static Team& alone() {
    static Team team;
    return team;
  }
};

}  // namespace dbn
