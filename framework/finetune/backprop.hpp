#pragma once

#include <optional>
#include <vector>

#include <dbn/finetune/adversary.hpp>
#include <dbn/finetune/examples.hpp>
#include <dbn/finetune/teacher.hpp>

namespace dbn {

/// Gradient descent on the head's loss, or on an autoencoder's, through the whole unfolded graph.
/// int8 serves the forward products alone, since deltas have no known range.
class Backprop : public Learner {
 public:
  Backprop(const Graph& graph, const Tensors& start, Precision precision, const Examples& training,
           std::optional<Examples> validation, const Team& team = Team::alone());

  double learn(std::span<const Index> rows, const Update& update) override;
  std::optional<Validation> validate() override;
  Tensors save(Saving saving) const override;

 private:
  /// What one vertex keeps from the forward pass, and its delta: dLoss/dfield.
  struct Trace {
    bool learns = false;
    bool needs_delta = false;    ///< it learns or is moved, or an ancestor needs one
    bool passes_delta = false;   ///< a parent needs its delta
    bool feeds_learner = false;  ///< a child learns
    bool has_holes = false;      ///< it decodes an input with missing cells
    TileStore fields, means;
    LeftMatrix transposed;  ///< the output, for the children's weight gradients
    SparseMatrix sparse_transposed;
    LeftMatrix delta_left;    ///< for the parents' deltas
    RightMatrix delta_right;  ///< for its own weight gradients
  };

  /// One pass up and down.
  struct Sweep {
    std::span<const Index> rows;  ///< the labelled ones, then the teacher's
    Index labelled;
    RandomKey key;
    bool probes;  ///< it has no noise, and only informs the adversary and the teacher
  };

  std::vector<Trace> plan_traces(Precision precision) const;

  double go_up(const Sweep& sweep);
  void go_down(const Sweep& sweep);
  float dropped_share(Index vertex) const;
  void prepare(Index vertex, Index rows);
  void forward(Index vertex, const Sweep& sweep);
  double forward_output(Index vertex, const Sweep& sweep);
  double head_loss(Index vertex, const Sweep& sweep, const Tile& output, const Tile& delta);
  double decoder_loss(Index vertex, std::span<const Index> rows, const Tile& field,
                      const Tile& output, const Tile& delta);
  void backward(Index vertex, const Sweep& sweep);
  void keep_delta(Index vertex, const Sweep& sweep, const Tile& delta);
  void update_parameters(Index vertex, const Step& step);

  const Graph& graph_;
  const FinetuneSettings& settings_;
  Examples training_;
  std::optional<Examples> validation_;
  std::vector<float> class_weights_;
  Adversary adversary_;
  std::optional<Teacher> teacher_;
  std::vector<Trace> traces_;
  Net net_;
  Pass pass_;
};

}  // namespace dbn
