#pragma once

#include <map>
#include <vector>

#include <dbn/graph/net.hpp>
#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {

/// All the RBMs of a graph, in f32, for use as a model of the data.
class Stack {
 public:
  /// Throws InputError if some input has no RBM above it.
  Stack(const Graph& graph, const Tensors& tensors);

  /// For one vertex each, rows x width.
  using Values = std::map<Index, Tensor>;

  /// Every input and hidden vertex's output.
  Values up(const EncodedRows& data, std::span<const Index> rows) const;
  /// The inputs' means, passed down from the topmost of `outputs`. Where several layers read one
  /// parent, the last of them speaks for it.
  Values reconstruct(const Values& outputs) const;
  /// -log of the unnormalised probability that one RBM gives to its parents' outputs.
  std::vector<double> free_energy(Index vertex, const Values& outputs) const;

 private:
  const Graph& graph_;
  Net net_;
  std::map<Index, Rbm> rbms_;
};

}  // namespace dbn
