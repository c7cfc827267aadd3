#pragma once

#include <optional>
#include <vector>

#include <dbn/finetune/examples.hpp>

namespace dbn {

/// Gradient descent on the head's loss, or on an autoencoder's, through the whole unfolded graph.
/// int8 serves the forward products alone, since deltas have no known range.
class Backprop : public Learner {
 public:
  Backprop(const Graph& graph, const Tensors& start, Precision precision, const Examples& training,
           std::optional<Examples> validation);

  double learn(std::span<const Index> rows, const Update& update) override;
  std::optional<Validation> validate() override;
  Tensors save(Saving saving) const override;

 private:
  /// What one vertex keeps from the forward pass, and its delta: dLoss/dfield.
  struct Trace {
    bool learns = false;
    bool needs_delta = false;    ///< it learns, or an ancestor does
    bool passes_delta = false;   ///< a parent needs its delta
    bool feeds_learner = false;  ///< a child learns
    bool has_holes = false;      ///< it decodes an input with missing cells
    TileStore fields, means;
    LeftMatrix transposed;  ///< the output, for the children's weight gradients
    SparseMatrix sparse_transposed;
    LeftMatrix delta_left;    ///< for the parents' deltas
    RightMatrix delta_right;  ///< for its own weight gradients
  };

  static std::vector<Trace> plan_traces(const Graph& graph, Precision precision);

  float dropped_share(Index vertex) const;
  void prepare(Index vertex, Index rows);
  void forward(Index vertex, std::span<const Index> rows, RandomKey dropout_key);
  double forward_output(Index vertex, std::span<const Index> rows);
  double head_loss(Index vertex, std::span<const Index> rows, const Tile& output,
                   const Tile& delta) const;
  double decoder_loss(Index vertex, std::span<const Index> rows, const Tile& field,
                      const Tile& output, const Tile& delta);
  void backward(Index vertex, Index rows, RandomKey dropout_key);
  void keep_delta(Index vertex, const Tile& delta);
  void update_parameters(Index vertex, const Step& step);

  const Graph& graph_;
  const FinetuneSettings& settings_;
  Examples training_;
  std::optional<Examples> validation_;
  std::vector<float> class_weights_;
  std::vector<Trace> traces_;
  Net net_;
  Pass pass_;
};

}  // namespace dbn
