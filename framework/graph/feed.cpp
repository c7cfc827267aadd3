#include <dbn/graph/feed.hpp>

#include <algorithm>

namespace dbn {
namespace {

std::vector<Tensor> fill_caches(const Graph& graph, std::span<const Index> parents,
                                const Tensors& below, const EncodedRows& data,
                                std::span<const Index> rows, Precision precision,
                                Index bytes_left) {
  std::vector<Tensor> caches(parents.size());
  for (std::size_t p = 0; p < parents.size(); ++p) {
    const Vertex& parent = graph[parents[p]];
    const Index bytes = std::ssize(rows) * parent.units.width * Index{sizeof(float)};
    if (parent.block || bytes > bytes_left) continue;
    bytes_left -= bytes;
    compute_outputs(Net(graph, below, parents.subspan(p, 1), precision), parents[p], data, rows,
                    caches[p]);
  }
  return caches;
}

std::vector<Index> uncached(std::span<const Index> parents, std::span<const Tensor> caches) {
  std::vector<Index> found;
  for (std::size_t p = 0; p < parents.size(); ++p) {
    if (caches[p].rows == 0) found.push_back(parents[p]);
  }
  return found;
}

}  // namespace

Feed::Feed(const Graph& graph, Index vertex, const Tensors& below, const EncodedRows& data,
           Precision precision, Index cache_bytes, const Team& team)
    : graph_(graph),
      parents_(graph[vertex].parents),
      data_(data),
      held_(team.held(row_range(0, data.rows()))),
      holds_all_(std::ssize(held_) == data.rows()),
      caches_(fill_caches(graph, parents_, below, data, held_, precision, cache_bytes)),
      net_(graph, below, uncached(parents_, caches_), precision),
      pass_(net_) {
  for (const Index parent : parents_) signal_list_.push_back(&pass_.signal(parent));
}

// An idle process reads a row that it does not hold, and any will do.
Index Feed::cache_row(Index row) const {
  if (holds_all_) return row;
  return std::lower_bound(held_.begin(), held_.end() - 1, row) - held_.begin();
}

void Feed::read(std::span<const Index> rows, Take take) {
  const Index count = std::ssize(rows);
  for (const Index parent : parents_) {
    if (!graph_.sparse(parent))
      pass_.signal(parent).dense.reshape(count, graph_[parent].units.width);
  }
  for (const Index vertex : net_.order()) {
    const Index p = std::ranges::find(parents_, vertex) - parents_.begin();
    const bool wanted = p < std::ssize(parents_) && caches_[p].rows == 0;
    pass_.compute(vertex, data_, rows, [&](const Tile& /*field*/, const Tile& tile) {
      if (!wanted) return;
      if (!net_.is_read(vertex)) pass_.signal(vertex).dense.store(tile);
      take(p, tile);
    });
  }
  for (Index p = 0; p < std::ssize(parents_); ++p) {
    pass_.densify(parents_[p], [&](const Tile& tile) { take(p, tile); });
    if (caches_[p].rows == 0) continue;
    for_each_tile(graph_[parents_[p]].units.tiling(count), 0, [&](const Tile& tile) {
      for (Index r = 0; r < tile.rows; ++r) {
        read_block(caches_[p], {tile.row(r), 1, tile.columns, tile.stride, 0, tile.first_column},
                   cache_row(rows[tile.first_row + r]));
      }
      pass_.signal(parents_[p]).dense.store(tile);
      take(p, tile);
    });
  }
}

}  // namespace dbn
