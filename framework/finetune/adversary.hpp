#pragma once

#include <optional>
#include <vector>

#include <dbn/graph/graph.hpp>

namespace dbn {

/// Moves each row of a batch the way that raises its loss fastest:  x + size sqrt(inputs) g / |g|,
/// with g = dLoss/dx, and then back into the units' range.
class Adversary {
 public:
  explicit Adversary(const Graph& graph);

  /// Sparse inputs would turn dense, and counts have no small steps.
  static bool can_move(const Graph& graph, Index vertex);
  bool moves(Index vertex) const { return slopes_[vertex].has_value(); }

  void start_batch(Index rows);
  /// Takes a tile of g. Any thread may call it.
  void keep_gradient(Index vertex, const Tile& gradient);
  /// Once all of g is there.
  void measure_steps();
  void move(Index vertex, const Tile& values);

 private:
  struct Slope {
    TileStore gradient;
    std::optional<RowTotals> squares;
  };

  const Graph& graph_;
  std::vector<std::optional<Slope>> slopes_;  ///< by vertex
  double length_ = 0;                         ///< of a row's move
  std::vector<float> steps_;                  ///< length / |g|, for each row
};

}  // namespace dbn
