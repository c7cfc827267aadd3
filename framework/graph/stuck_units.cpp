#include <dbn/graph/stuck_units.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/graph/net.hpp>

namespace dbn {

StuckUnits::StuckUnits(const Graph& graph, const Tensors& tensors, Index vertex,
                       const EncodedRows& rows)
    : of(graph[vertex].units.width) {
  constexpr Index sample_rows = 480;
  constexpr float least_movement = 1e-3F;
  Tensor outputs;
  compute_outputs(Net(graph, tensors, {&vertex, 1}, Precision::f32), vertex, rows,
                  spread_rows(rows.rows(), sample_rows), outputs);
  std::vector<char> stuck(of, 1);
  for (Index r = 1; r < outputs.rows; ++r) {
    for (Index c = 0; c < of; ++c) {
      if (std::abs(outputs(r, c) - outputs(0, c)) > least_movement) stuck[c] = 0;
    }
  }
  count = std::ranges::count(stuck, 1);
}

}  // namespace dbn
