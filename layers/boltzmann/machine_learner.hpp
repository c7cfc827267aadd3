#pragma once

#include <dbn/layers/boltzmann/chains.hpp>
#include <dbn/layers/density/centering.hpp>
#include <dbn/train/learner.hpp>

namespace dbn {

/// Lowers the KL divergence from the data to a machine: each coupling follows  <s t'> with the data
/// held - <s t'> of free chains.
class MachineLearner : public Learner {
 public:
  struct Settings {
    /// Its algorithm, steps, temperatures, centering, optimizer and variance_warmup are read.
    PretrainSettings chains;
    Index data_steps = 1;
    bool mean_field = false;  ///< with the data held, take means in place of samples
  };

  MachineLearner(const Pretraining& task, const Settings& settings, const Tensors& tensors);

  /// The loss is the squared error of each input's mean, given all other units.
  double learn(std::span<const Index> rows, const Update& update) override;
  Tensors save(Saving saving) const override;

 private:
  /// One vertex's side of the gradients.
  struct Side {
    Index number = 0;  ///< for centering
    bool has_holes = false;
    LeftMatrix left;    ///< [s_data; s_model]'
    RightMatrix right;  ///< [s_data; -s_model]
  };

  Clamps observe(std::span<const Index> rows) const;
  double reconstruction_error() const;
  void start_chains();
  void climb_ladder(const Update& update);
  void run_chains(RandomKey key);
  void note(bool model, bool with_own_parameters);
  void update_parameters(Step step);

  const Pretraining& task_;
  Settings settings_;
  Machine machine_;
  Chains data_{machine_}, model_{machine_}, ladder_{machine_};
  Values particles_;    ///< the free chains; in tempering, the cold ones first
  Values outer_means_;  ///< less noisy than their samples
  std::map<Index, Side> sides_;
  std::optional<Centering> centering_;
};

}  // namespace dbn
