#include <dbn/graph/net.hpp>

#include <algorithm>
#include <atomic>
#include <numeric>

#include <dbn/compute/threads.hpp>

namespace dbn {
namespace {

constexpr Index chunk = 240;  // rows that one thread takes through the net

}  // namespace

Net::Net(const Graph& graph, const Tensors& tensors, std::span<const Index> outputs,
         Precision precision, FunctionRef<Use(Index vertex)> use_of)
    : graph_(&graph),
      precision_(precision),
      order_(graph.ancestry(outputs)),
      is_read_(graph.size()),
      layers_(graph.size()) {
  for (const Index vertex : order_) {
    if (!graph[vertex].block) layers_[vertex].emplace(graph, vertex, tensors, use_of(vertex));
    for (const Index parent : graph[vertex].parents) is_read_[parent] = true;
  }
}

Net::Net(const Graph& graph, const Tensors& tensors, std::span<const Index> outputs,
         Precision precision)
    : Net(graph, tensors, outputs, precision, [&](Index) { return Use{precision}; }) {}

Pass::Pass(const Net& net) : net_(net), signals_(net.graph().size()), parents_(net.graph().size()) {
  for (Index vertex = 0; vertex < net.graph().size(); ++vertex) {
    signals_[vertex].dense = LeftMatrix(signal_precision(net.graph(), vertex, net.precision()));
  }
  for (const Index vertex : net.order()) {
    if (net.graph().sparse(vertex)) signals_[vertex].sparse.emplace();
    for (const Index parent : net.graph()[vertex].parents) {
      parents_[vertex].push_back(&signals_[parent]);
    }
  }
}

void Pass::read_sparse(Index vertex, const EncodedRows& data, std::span<const Index> rows) {
  Signal& signal = signals_[vertex];
  SparseMatrix& matrix = *signal.sparse;
  data.read_sparse(*net_.graph()[vertex].block, rows, matrix);
  for (Index r = 0; r < std::ssize(signal.counts); ++r) {
    signal.counts[r] = std::reduce(matrix.values.begin() + matrix.starts[r],
                                   matrix.values.begin() + matrix.starts[r + 1]);
  }
}

void Pass::compute(Index vertex, const EncodedRows& data, std::span<const Index> rows, Tap tap) {
  const Vertex& at = net_.graph()[vertex];
  Signal& signal = signals_[vertex];
  if (at.units.type.counts()) signal.counts.resize(rows.size());
  if (signal.sparse) {
    read_sparse(vertex, data, rows);
    return;
  }
  const bool is_read = net_.is_read(vertex);
  if (is_read) signal.dense.reshape(std::ssize(rows), at.units.width);
  const auto hand_on = [&](const Tile& field, const Tile& output) {
    tap(field, output);
    if (is_read) signal.dense.store(output);
  };

  if (at.block) {
    for_each_tile(at.units.tiling(std::ssize(rows)), 0, [&](const Tile& tile) {
      data.read(*at.block, rows, tile);
      for (Index r = 0; r < tile.rows && !signal.counts.empty(); ++r) {
        signal.counts[tile.first_row + r] = std::reduce(tile.row(r), tile.row(r) + tile.columns);
      }
      hand_on(tile, tile);
    });
    return;
  }
  const DenseLayer& layer = net_.layer(vertex);
  const bool keeps_field = at.units.type.has(DBN_BACKWARD_NEEDS_FIELD);
  const Counts counts = at.decodes ? signals_[*at.decodes].counts : Counts();
  layer.field(parents(vertex), std::ssize(rows), [&](const Tile& field) {
    const ScratchTile room(field);
    const Tile& mean = keeps_field ? room : field;
    layer.units.mean(field, mean, counts);
    hand_on(field, mean);
  });
}

void Pass::run(const EncodedRows& data, std::span<const Index> rows, Index output,
               TileFunction take) {
  for (const Index vertex : net_.order()) {
    compute(vertex, data, rows, [&](const Tile& /*field*/, const Tile& tile) {
      if (vertex == output) take(tile);
    });
  }
  densify(output, take);
}

void Pass::densify(Index vertex, TileFunction take) const {
  const std::optional<SparseMatrix>& sparse = signals_[vertex].sparse;
  if (!sparse) return;
  for_each_tile(net_.graph()[vertex].units.tiling(sparse->rows()), 0, [&](const Tile& tile) {
    sparse->read(tile);
    take(tile);
  });
}

void compute_outputs(const Net& net, Index vertex, const EncodedRows& data,
                     std::span<const Index> rows, Tensor& outputs) {
  outputs.rows = std::ssize(rows);
  outputs.columns = net.graph()[vertex].units.width;
  resize_large(outputs.values, outputs.rows * outputs.columns);
  std::atomic<Index> next = 0;
  // With too few chunks to keep them busy, the threads share the tiles of each one instead.
  const Index takers = outputs.rows >= 2 * chunk * thread_count() ? thread_count() : 1;
  parallel_ranges(takers, [&](Index /*begin*/, Index /*end*/) {
    Pass pass(net);
    for (Index first = 0; (first = next.fetch_add(chunk)) < outputs.rows;) {
      pass.run(data, rows.subspan(first, std::min(chunk, outputs.rows - first)), vertex,
               [&](const Tile& tile) { write_block(tile, outputs, first); });
    }
  });
}

Tensor input_values(const Vertex& input, const EncodedRows& data, std::span<const Index> rows) {
  return gather_tiles(input.units.tiling(std::ssize(rows)),
                      [&](const Tile& tile) { data.read(*input.block, rows, tile); });
}

Tensor known_cells(const Vertex& input, const EncodedRows& data, std::span<const Index> rows) {
  return gather_tiles(input.units.tiling(std::ssize(rows)),
                      [&](const Tile& tile) { data.read_known(*input.block, rows, tile); });
}

bool has_missing_cells(const Vertex& input, const EncodedRows& data) {
  constexpr Index cells_searched = 500'000;
  const std::vector<Index> rows =
      spread_rows(data.rows(), divide_up(cells_searched, input.units.width));
  return std::ranges::count(known_cells(input, data, rows).values, 0.0F) > 0;
}

void for_each_chunk(Index count, Index width, FunctionRef<void(std::span<const Index>)> visit) {
  const Index fitting = divide_up(Index{4} << 20, width);
  const Index step = fitting < chunk ? fitting : round_up(fitting, 2 * chunk);
  for (Index first = 0; first < count; first += step) {
    visit(row_range(first, std::min(step, count - first)));
  }
}

std::vector<Index> row_range(Index first, Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

std::vector<Index> spread_over(std::span<const Index> rows, Index most) {
  std::vector<Index> some = spread_rows(std::ssize(rows), most);
  for (Index& row : some) row = rows[row];
  return some;
}

std::vector<Index> spread_rows(Index count, Index most) {
  std::vector<Index> rows = row_range(0, std::min(count, most));
  for (Index& row : rows) row = row * count / std::ssize(rows);
  return rows;
}

}  // namespace dbn
