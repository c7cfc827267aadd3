#pragma once

#include <map>
#include <vector>

#include <dbn/graph/net.hpp>
#include <dbn/layers/rbm/energy.hpp>
#include <dbn/layers/rbm/gibbs.hpp>

namespace dbn {

/// All the RBMs of a graph, for use as a model of the data.
class Stack {
 public:
  /// Throws InputError if some input has no RBM above it.
  Stack(const Graph& graph, const Tensors& tensors, Precision precision = Precision::f32);

  /// For one vertex each, rows x width.
  using Values = std::map<Index, Tensor>;

  const Graph& graph() const { return graph_; }
  const Rbm& rbm(Index vertex) const { return rbms_.at(vertex); }
  /// The values of one RBM's parents. They must outlive the result.
  VisibleState visible(Index vertex, const Values& values) const;

  Values inputs(const EncodedRows& data, std::span<const Index> rows) const;
  /// Adds the means of the hidden vertices among `vertices`, or with a key samples of them.
  void up(Values& values, std::span<const Index> vertices, Gibbs::Key key = {}) const;
  /// The inputs' means, passed down from the topmost of `outputs`. Where several layers read one
  /// parent, the last of them speaks for it.
  Values reconstruct(const Values& outputs) const;

  /// The hidden vertices up to `top`, parents first. As one generative model they must form a tree
  /// that covers every input; else it throws InputError, saying that `purpose` needs that.
  std::vector<Index> tree_below(Index top, std::string_view purpose) const;

 private:
  const Graph& graph_;
  std::map<Index, Rbm> rbms_;
};

}  // namespace dbn
