#pragma once

#include <optional>
#include <vector>

#include <dbn/graph/dense_layer.hpp>

namespace dbn {

/// The unfolded graph, as far as some outputs need it: each layer gives its units' mean.
/// It refers to the graph, which must outlive it.
class Net {
 public:
  Net(const Graph& graph, const Tensors& tensors, std::span<const Index> outputs,
      Precision precision, FunctionRef<Use(Index vertex)> use_of);
  /// With fixed parameters.
  Net(const Graph& graph, const Tensors& tensors, std::span<const Index> outputs,
      Precision precision);

  const Graph& graph() const { return *graph_; }
  Precision precision() const { return precision_; }
  /// The vertices that it computes, parents first.
  const std::vector<Index>& order() const { return order_; }
  /// Whether another of them reads this one.
  bool is_read(Index vertex) const { return is_read_[vertex]; }
  const DenseLayer& layer(Index vertex) const { return *layers_[vertex]; }
  DenseLayer& layer(Index vertex) { return *layers_[vertex]; }

 private:
  const Graph* graph_;
  Precision precision_;
  std::vector<Index> order_;
  std::vector<bool> is_read_;
  std::vector<std::optional<DenseLayer>> layers_;
};

/// One batch on its way through a net. Each thread needs its own.
class Pass {
 public:
  /// Sees each tile of a vertex before later layers do, and may change `output`.
  /// An input's field is its output.
  using Tap = FunctionRef<void(const Tile& field, const Tile& output)>;

  explicit Pass(const Net& net);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  /// Computes one vertex, whose parents are done. A sparse input has no tiles: see signal().
  void compute(Index vertex, const EncodedRows& data, std::span<const Index> rows, Tap tap);
  /// Hands over the tiles of a sparse input, once it is computed. Does nothing for other vertices.
  void densify(Index vertex, TileFunction take) const;
  /// Computes all vertices, and hands over the tiles of `output`, even if it is sparse.
  void run(const EncodedRows& data, std::span<const Index> rows, Index output, TileFunction take);

  Signal& signal(Index vertex) { return signals_[vertex]; }
  Signals parents(Index vertex) const { return parents_[vertex]; }

 private:
  void read_sparse(Index vertex, const EncodedRows& data, std::span<const Index> rows);

  const Net& net_;
  std::vector<Signal> signals_;
  std::vector<std::vector<const Signal*>> parents_;
};

/// Writes one vertex's output for `rows` into `outputs`. Many rows go through in chunks, each on
/// one thread from end to end.
void compute_outputs(const Net& net, Index vertex, const EncodedRows& data,
                     std::span<const Index> rows, Tensor& outputs);

/// rows x width: an input's encoded values.
Tensor input_values(const Vertex& input, const EncodedRows& data, std::span<const Index> rows);
/// rows x width: 1 where an input's value is known, and 0 where it is a training mean.
Tensor known_cells(const Vertex& input, const EncodedRows& data, std::span<const Index> rows);
/// By a sample of half a million cells. Rarer ones do no harm at their column's mean.
bool has_missing_cells(const Vertex& input, const EncodedRows& data);

/// Walks rows 0 to `count` in runs of about 16 MB of `width` floats each.
void for_each_chunk(Index count, Index width, FunctionRef<void(std::span<const Index>)> visit);

/// first, first + 1...
std::vector<Index> row_range(Index first, Index count);
/// Up to `most` rows, spread evenly over `count`.
std::vector<Index> spread_rows(Index count, Index most);
std::vector<Index> spread_over(std::span<const Index> rows, Index most);

}  // namespace dbn
