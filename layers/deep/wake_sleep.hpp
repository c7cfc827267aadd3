#pragma once

#include <dbn/layers/density/density.hpp>
#include <dbn/layers/rbm/learning/contrastive.hpp>

namespace dbn {

/// One update of up-down. Awake, a sampled pass up teaches the generative weights to predict each
/// layer from the one above. The top RBM learns from that pass. Asleep, a pass down from the
/// end of its chains teaches the recognition weights to predict each layer from those below.
class WakeSleep : public Learner, private Source {
 public:
  /// Below the top, `tensors` hold untied RBMs.
  WakeSleep(const Pretraining& task, const Tensors& tensors);

  /// The loss is the top RBM's.
  double learn(std::span<const Index> rows, const Update& update) override;
  Tensors save(Saving saving) const override;

 private:
  /// A vertex in one pass, in each form that products and epilogues read.
  struct State {
    Tensor values;
    Signal signal;
    LeftMatrix transposed;

    void reshape(Index rows, Index width);
    void store(const Tile& tile);
  };
  using States = std::map<Index, State>;

  struct Directed {
    Rbm rbm;
    Gibbs gibbs{rbm};
    std::vector<const Signal*> awake, asleep;  ///< the parents

    Directed(const Pretraining& task, Index vertex, const Tensors& tensors);
  };

  static States states_of(const Pretraining& task);
  std::vector<const Signal*> parent_signals(const States& states, Index vertex) const;

  void read(std::span<const Index> rows, Take take) override;
  Signals signals() const override { return top_parents_; }

  void choose_chains(Index update);
  void wake(std::span<const Index> rows, RandomKey key);
  void sleep(RandomKey key);
  void teach_generation(Index vertex, const Step& step);
  void teach_recognition(Index vertex, const Step& step);
  void note_error(UnitBlock& units, const Tile& mean, const State& wanted, Counts bias_scales);

  const Pretraining& task_;
  PretrainSettings top_settings_;  ///< top_ reads them anew in each update
  States awake_, asleep_;
  std::vector<const Signal*> top_parents_;
  std::map<Index, Directed> below_;
  Contrastive top_;
  RightMatrix errors_;
};

}  // namespace dbn
