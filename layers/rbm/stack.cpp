#include <dbn/layers/rbm/stack.hpp>

#include <fmt/format.h>

#include <numeric>
#include <ranges>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {
namespace {

Signal signal_of(const Tensor& values, const Units& units) {
  Signal signal;
  signal.dense.reshape(values.rows, values.columns);
  for_each_tile(units.tiling(values.rows), 0, [&](const Tile& tile) {
    read_block(values, tile);
    signal.dense.store(tile);
  });
  for (Index r = 0; r < values.rows && units.type.counts(); ++r) {
    signal.counts.push_back(std::reduce(values.row(r).begin(), values.row(r).end()));
  }
  return signal;
}

// Sums over each row that tiles add to at once: each panel has its own, added up in a fixed order.
class RowTotals {
 public:
  explicit RowTotals(const Tiling& tiling)
      : tiling_(tiling), panels_(divide_up(tiling.columns, tiling.tile_columns) * tiling.rows) {}

  double* of(const Tile& tile) {
    return &panels_[tile.first_column / tiling_.tile_columns * tiling_.rows + tile.first_row];
  }
  void add_to(std::span<double> totals, double sign) const {
    for (std::size_t i = 0; i < panels_.size(); ++i) totals[i % totals.size()] += sign * panels_[i];
  }

 private:
  Tiling tiling_;
  std::vector<double> panels_;
};

}  // namespace

Stack::Stack(const Graph& graph, const Tensors& tensors)
    : graph_(graph), net_(graph, tensors, graph.hidden(), Precision::f32) {
  for (Index vertex = 0; vertex < graph.size(); ++vertex) {
    if (graph[vertex].block && !net_.is_read(vertex)) {
      throw InputError(fmt::format("no rbm layer models the input {}", quote(graph[vertex].name)));
    }
  }
  for (const Index vertex : graph.hidden()) {
    rbms_.try_emplace(vertex, graph, vertex, tensors, Precision::f32);
  }
}

Stack::Values Stack::up(const EncodedRows& data, std::span<const Index> rows) const {
  Values outputs;
  Pass pass(net_);
  for (const Index vertex : net_.order()) {
    const Units& units = graph_[vertex].units;
    Tensor& output = outputs[vertex] = Tensor(std::ssize(rows), units.width);
    pass.compute(vertex, data, rows,
                 [&](const Tile& /*field*/, const Tile& tile) { write_block(tile, output); });
    pass.densify(vertex, [&](const Tile& tile) { write_block(tile, output); });
  }
  return outputs;
}

Stack::Values Stack::reconstruct(const Values& outputs) const {
  Values means;
  for (const auto& entry : rbms_ | std::views::reverse) {
    const Index vertex = entry.first;
    const Rbm& rbm = entry.second;
    const Tensor& state = (means.contains(vertex) ? means : outputs).at(vertex);
    const Signal hidden = signal_of(state, graph_[vertex].units);
    for (Index part = 0; part < rbm.parts(); ++part) {
      const Index parent = graph_[vertex].parents[part];
      const Units& units = graph_[parent].units;
      if (means.contains(parent)) continue;
      Tensor& mean = means[parent] = Tensor(state.rows, units.width);
      const Signal seen = units.type.counts() ? signal_of(outputs.at(parent), units) : Signal();
      rbm.visible_field(part, hidden.dense, state.rows, [&](const Tile& tile) {
        rbm.visible[part].mean(tile, tile, seen.counts);
        write_block(tile, mean);
      });
    }
    means.erase(vertex);
  }
  return means;
}

// F(v) = sum over the parts of (U(v) - a.v)  -  A(hidden field)
std::vector<double> Stack::free_energy(Index vertex, const Values& outputs) const {
  const Rbm& rbm = rbms_.at(vertex);
  const Index rows = outputs.begin()->second.rows;
  std::vector<double> energies(rows);
  std::vector<Signal> signals;
  std::vector<const Signal*> visible;
  signals.reserve(rbm.parts());
  for (Index part = 0; part < rbm.parts(); ++part) {
    const UnitBlock& units = rbm.visible[part];
    const Tensor& values = outputs.at(graph_[vertex].parents[part]);
    visible.push_back(&signals.emplace_back(signal_of(values, units.units())));
    RowTotals totals(units.tiling(rows));
    for_each_tile(units.tiling(rows), 0, [&](const Tile& tile) {
      read_block(values, tile);
      units.add_energy(tile, totals.of(tile), signals[part].counts);
      for (Index r = 0; r < tile.rows; ++r) {
        totals.of(tile)[r] -= std::inner_product(tile.row(r), tile.row(r) + tile.columns,
                                                 units.bias() + tile.first_column, 0.0);
      }
    });
    totals.add_to(energies, 1);
  }
  RowTotals totals(rbm.hidden.units.tiling(rows));
  rbm.hidden.field(visible, rows, [&](const Tile& field) {
    rbm.hidden.units.add_log_normaliser(field, totals.of(field));
  });
  totals.add_to(energies, -1);
  return energies;
}

}  // namespace dbn
