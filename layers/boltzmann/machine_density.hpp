#pragma once

#include <dbn/layers/boltzmann/chains.hpp>

namespace dbn {

/// A deep or unrestricted Boltzmann machine at work. It infers by mean field.
class MachineDensity : public Density {
 public:
  MachineDensity(const Graph& graph, const Tensors& tensors, Precision precision)
      : machine_(graph, tensors, precision) {}

  const Machine& machine() const { return machine_; }

  void infer(Values& values) const override;
  /// Each input's mean, given the hidden means and the other inputs.
  Values reconstruct(const Values& inferred) const override;
  /// By the free energy with each class held.
  Tensor label_probabilities(Values inputs) const override;
  std::unique_ptr<Sampler> sampler(Clamps clamps, bool columns_known,
                                   std::string_view purpose) const override;

  /// For each row, the mean-field upper bound on -log of the sum over the rest of exp(-E).
  std::vector<double> free_energy(const Values& inputs) const;
  /// Whether that bound is the free energy itself.
  bool free_energy_is_exact() const { return !machine_.couples(machine_.graph.hidden()); }

 private:
  /// For each row, minus the free energy with each class held; or with no target, the one value.
  std::vector<std::vector<double>> class_scores(const Values& inputs) const;
  std::vector<double> bound(Clamps held) const;

  Machine machine_;
};

/// For each vertex, the bias that gives it about its typical means when nothing is coupled.
std::map<Index, Buffer> base_biases(const Machine& machine, const Values& typical);

}  // namespace dbn
