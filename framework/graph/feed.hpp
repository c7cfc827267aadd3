#pragma once

#include <vector>

#include <dbn/graph/net.hpp>

namespace dbn {

/// The values of a vertex's parents, a batch at a time.
class Source {
 public:
  /// Gets the parent's place among the vertex's parents, and one tile of its values.
  using Take = FunctionRef<void(Index parent, const Tile& tile)>;

  virtual ~Source() = default;

  /// Hands over every tile of every parent, sparse ones too, and fills signals().
  virtual void read(std::span<const Index> rows, Take take) = 0;
  virtual Signals signals() const = 0;
};

/// The parents' outputs. Those of hidden parents are computed once if they fit in `cache_bytes`,
/// and again for each batch if they do not.
class Feed : public Source {
 public:
  Feed(const Graph& graph, Index vertex, const Tensors& below, const EncodedRows& data,
       Precision precision, Index cache_bytes, const Team& team = Team::alone());

  Index rows() const { return data_.rows(); }

  void read(std::span<const Index> rows, Take take) override;
  Signals signals() const override { return signal_list_; }

 private:
  Index cache_row(Index row) const;

  const Graph& graph_;
  const std::vector<Index>& parents_;
  const EncodedRows& data_;
  std::vector<Index> held_;  ///< the rows of the caches
  bool holds_all_;
  std::vector<Tensor> caches_;  ///< one for each parent; empty where the net computes it
  Net net_;
  Pass pass_;
  std::vector<const Signal*> signal_list_;
};

}  // namespace dbn
