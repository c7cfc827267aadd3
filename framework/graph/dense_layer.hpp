#pragma once

#include <vector>

#include <dbn/compute/weights.hpp>
#include <dbn/graph/graph.hpp>

namespace dbn {

/// A vertex's values for one batch, as the left side of a product.
struct Signal {
  LeftMatrix dense;
  std::optional<SparseMatrix> sparse;  ///< if it is there, it holds the values
  std::vector<float> counts;           ///< count units alone: each row's total

  /// Takes a whole batch of values.
  void hold(const Tensor& values, const Units& units);

  Term times(const RightMatrix& right) const {
    return sparse ? Term(*sparse, right) : Term(dense, right);
  }
};

/// The precision in which a vertex is the left side of products: `wanted`, except that int8 needs
/// values that are sure to lie in [0, 1].
Precision signal_precision(const Graph& graph, Index vertex, Precision wanted);

/// The parents' signals, in the order of Vertex::parents.
using Signals = std::span<const Signal* const>;

/// The counts of the one parent that has any. They scale the child's bias.
Counts bias_scales(Signals parents);

/// The parameters of one vertex: the upward half of an RBM, and a layer of the unfolded net.
struct DenseLayer {
  std::vector<Weights> weights;  ///< one for each parent
  UnitBlock units;

  /// Each parent's weights take its signal_precision().
  DenseLayer(const Graph& graph, Index vertex, const Tensors& tensors, const Use& use);

  /// Hands each tile of  bias + sum over the parents of signal . weights  to `epilogue`.
  void field(Signals parents, Index rows, TileFunction epilogue) const;
  void save(Tensors& tensors, Saving saving) const;
};

/// Normal, with deviation `spread`.
Tensor random_weights(Index inputs, Index outputs, float spread, RandomKey key);

/// Adds such weights from each parent.
void start_weights(const Graph& graph, Index vertex, float spread, RandomKey key, Tensors& tensors);

}  // namespace dbn
