#pragma once

#include <vector>

#include <dbn/graph/feed.hpp>
#include <dbn/layers/rbm/gibbs.hpp>
#include <dbn/train/learner.hpp>

namespace dbn {

/// CD-k and persistent CD: follows  <v h'> of the data  -  <v h'> of Gibbs chains.
/// Both terms are one product: [v_data; v_model]' . [h_data; -h_model].
class Contrastive : public Learner {
 public:
  Contrastive(const Pretraining& task, const PretrainSettings& settings, Feed& feed,
              const Tensors& tensors);

  /// The loss is the squared error of a one-step reconstruction.
  double learn(std::span<const Index> rows, const Update& update) override;
  Tensors save(Saving saving) const override;

 private:
  struct Part {
    bool sparse = false;
    bool sampled = true;
    TileStore data;            ///< kept for the loss
    LeftMatrix stacked;        ///< [v_data; v_model]', or v_model' alone if the data is sparse
    SparseMatrix sparse_data;  ///< v_data'
  };

  bool persistent() const { return settings_.algorithm != PretrainSettings::Algorithm::cd; }
  /// Where the model's rows start in the stacked operands: on a whole word.
  Index model_depth() const { return round_up(gibbs_.rows(), 2); }

  void observe_data(std::span<const Index> rows, const Update& update);
  void note_visible(Index part, const Tile& state, float sign);
  void note_hidden(const Drawn& drawn, float sign);
  void run_chains(RandomKey key, bool measured);
  void note_error(Index part, const Tile& mean);
  void track_activity();
  void update_parameters(Step step);

  const PretrainSettings& settings_;
  Feed& feed_;
  Rbm rbm_;
  Gibbs gibbs_;
  std::vector<Part> parts_;
  bool learns_own_parameters_ = false;
  RightMatrix stacked_hidden_;
  std::vector<std::vector<float>> errors_;  ///< for each part and tile
  Tensor chains_;                           ///< persistent CD: the hidden states
  Tensor activity_;                         ///< sparsity: a running mean of each hidden unit
  Tensor batch_activity_;
  Buffer sparsity_push_;
};

}  // namespace dbn
