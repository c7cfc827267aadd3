#pragma once

#include <map>

#include <dbn/layers/boltzmann/lateral.hpp>
#include <dbn/layers/boltzmann/wiring.hpp>

namespace dbn {

/// Blocks of units, one for each input and hidden vertex, with symmetric couplings.
///   E(s) = sum over the blocks of (U(s) - b.s - s'Ls / 2) - sum over the coupled pairs of s'Wt
struct Machine {
  struct Block {
    UnitBlock units;
    std::optional<Lateral> lateral;

    /// A lateral sweep needs whole rows.
    Tiling tiling(Index rows) const {
      return lateral ? Tiling::batch(rows, units.units().width, true) : units.tiling(rows);
    }
  };
  struct Edge : Coupling {
    Weights weights;
  };

  const Graph& graph;
  Precision precision;
  std::map<Index, Block> blocks;  ///< by vertex
  std::vector<Edge> edges;
  /// All vertices. Given the `inner` ones the `outer` ones are independent, so they can be summed
  /// out. They are the widest that allow it.
  std::vector<Index> inner, outer;

  Machine(const Graph& net, const Tensors& tensors, Precision arithmetic,
          std::optional<Optimizer> optimizer = {});

  const UnitBlock& units(Index vertex) const { return blocks.at(vertex).units; }
  /// Whether any two of these vertices are coupled, or one to itself.
  bool couples(std::span<const Index> vertices) const;
  void save(Tensors& tensors, Saving saving) const;
};

}  // namespace dbn
