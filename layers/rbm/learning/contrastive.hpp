#pragma once

#include <optional>
#include <vector>

#include <dbn/layers/density/centering.hpp>
#include <dbn/layers/rbm/learning/discriminative.hpp>
#include <dbn/layers/rbm/learning/ladder.hpp>
#include <dbn/layers/rbm/learning/sparsity.hpp>
#include <dbn/train/learner.hpp>

namespace dbn {

/// CD-k, persistent CD and parallel tempering: follow  <v h'> of the data - <v h'> of Gibbs chains.
/// Both terms are one product: [v_data; v_model]' . [h_data; -h_model].
class Contrastive : public Learner {
 public:
  Contrastive(const Pretraining& task, const PretrainSettings& settings, Source& source,
              const Tensors& tensors);

  /// The loss is the squared error of a one-step reconstruction, or -log p(y | x) with a label
  /// part.
  double learn(std::span<const Index> rows, const Update& update) override {
    return learn(rows, update, [](Index, const Tile&) {});
  }
  /// Also hands over the visible state in which the chains end.
  double learn(std::span<const Index> rows, const Update& update, Source::Take fantasy);
  Tensors save(Saving saving) const override;

 private:
  struct Part {
    bool sampled = true;
    TileStore data;             ///< kept for the loss
    LeftMatrix stacked;         ///< [v_data; v_model]', or v_model' alone if the data is sparse
    SparseMatrix sparse_data;   ///< v_data'
    std::vector<float> errors;  ///< of each tile
  };

  bool persistent() const { return settings_.algorithm != PretrainSettings::Algorithm::cd; }
  /// Where the model's rows start in the stacked operands: on a whole word.
  Index model_depth() const { return model_depth(gibbs_.rows()); }
  Index model_depth(Index rows) const {
    return round_up(rows, values_per_word(stacked_hidden_.precision()));
  }

  void prepare(Index rows);
  void observe_hidden(RandomKey key);
  void resume_chains(const Update& update, bool measured);
  void run_chains(RandomKey key, bool measured, Source::Take fantasy);
  void note_visible(Index part, bool model, const Tile& state);
  void note_hidden(bool model, const Drawn& hidden);
  void note_error(Index part, const Tile& mean);
  void update_parameters(Step step);

  const PretrainSettings& settings_;
  Rbm rbm_;
  Observed observed_;
  Gibbs gibbs_;
  float generative_weight_ = 1;
  bool learns_own_parameters_ = false;
  std::vector<Part> parts_;
  RightMatrix stacked_hidden_;
  Dither hidden_dither_;
  Tensor chains_;  ///< if they are persistent: the hidden states
  std::optional<Ladder> ladder_;
  std::optional<Centering> centering_;
  std::optional<Sparsity> sparsity_;
  std::optional<Discriminative> discriminative_;
};

}  // namespace dbn
