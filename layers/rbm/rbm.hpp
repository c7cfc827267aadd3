#pragma once

#include <vector>

#include <dbn/graph/dense_layer.hpp>

namespace dbn {

/// A hidden vertex with its parents, side by side, as the visible units.
///   E(v, h) = sum over the parts of (U(v) - a.v - v'Wh) + U(h) - count b.h
struct Rbm {
  DenseLayer hidden;
  std::vector<UnitBlock> visible;   ///< the RBM's own bias and parameters for each parent
  std::vector<Weights> generative;  ///< after up-down, below the top: hidden x part, in place of W'
  std::optional<Index> label_part;  ///< the parent that is the target

  Rbm(const Graph& graph, Index vertex, const Tensors& tensors, Precision precision,
      std::optional<Optimizer> optimizer = {});

  /// Where the tensors of a visible part lie.
  static std::string visible_prefix(const Vertex& vertex, const Vertex& parent) {
    return vertex.prefix() + "visible/" + parent.prefix();
  }

  static std::string generative_name(const Vertex& vertex, const Vertex& parent) {
    return visible_prefix(vertex, parent) + "weights";
  }

  /// hidden x part
  const RightMatrix& downward(Index part) const {
    return generative.empty() ? hidden.weights[part].backward() : generative[part].forward();
  }
  /// Those in which the states enter products.
  Precision hidden_precision() const { return downward(0).precision(); }
  Precision visible_precision(Index part) const {
    return hidden.weights[part].forward().precision();
  }
  Index parts() const { return std::ssize(visible); }
  Index hidden_width() const { return hidden.units.units().width; }

  /// The part that holds counts.
  std::optional<Index> count_part() const;
  /// The name of a unit type of this RBM that has no energy.
  std::optional<std::string> type_without_energy() const;
  /// Throws InputError if there is one, saying that `purpose` needs it.
  void require_energy(std::string_view purpose) const;

  /// Hands each tile of one part's field,  a + h . W',  to `epilogue`.
  void visible_field(Index part, const LeftMatrix& hidden_state, Index rows,
                     TileFunction epilogue) const;
  void save(Tensors& tensors, Saving saving) const;
};

}  // namespace dbn
