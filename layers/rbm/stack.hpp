#pragma once

#include <map>
#include <vector>

#include <dbn/graph/net.hpp>
#include <dbn/layers/density/density.hpp>
#include <dbn/layers/rbm/energy.hpp>
#include <dbn/layers/rbm/gibbs.hpp>

namespace dbn {

/// All the RBMs of a graph, for use as a model of the data.
class Stack : public Density {
 public:
  /// Throws InputError if some input has no RBM above it.
  Stack(const Graph& graph, const Tensors& tensors, Precision precision = Precision::f32);

  const Graph& graph() const { return graph_; }
  const Rbm& rbm(Index vertex) const { return rbms_.at(vertex); }
  /// The values of one RBM's parents. They must outlive the result.
  VisibleState visible(Index vertex, const Values& values) const;

  /// Adds the means of the hidden vertices among `vertices`, or with a key samples of them.
  void up(Values& values, std::span<const Index> vertices, DrawKey key = {}) const;
  void infer(Values& values) const override { up(values, graph_.hidden()); }
  /// Passes down from the topmost layers. Where several read one parent, the last speaks for it.
  Values reconstruct(const Values& inferred) const override;
  /// Exact, given the means of the layers below the RBM that reads the target.
  Tensor label_probabilities(Values inputs) const override;
  /// Known columns go to the lowest RBM that covers every input, where clamping is exact.
  std::unique_ptr<Sampler> sampler(Clamps clamps, bool columns_known,
                                   std::string_view purpose) const override;

 private:
  const Graph& graph_;
  std::map<Index, Rbm> rbms_;
};

/// The hidden vertices up to `top`, parents first. As one generative model they must form a tree
/// that covers every input; else it throws InputError, saying that `purpose` needs that.
std::vector<Index> tree_below(const Graph& graph, Index top, std::string_view purpose);

}  // namespace dbn
