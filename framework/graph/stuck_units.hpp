#pragma once

#include <dbn/graph/graph.hpp>

namespace dbn {

/// How many of a vertex's units give the same output for each of some hundred rows.
struct StuckUnits {
  Index count = 0;
  Index of = 0;

  StuckUnits(const Graph& graph, const Tensors& tensors, Index vertex, const EncodedRows& rows);

  /// So many that the layer is of little use.
  bool most() const { return 4 * count >= 3 * of; }
};

}  // namespace dbn
