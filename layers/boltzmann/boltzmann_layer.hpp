#pragma once

#include <dbn/layers/sized_layer.hpp>

namespace dbn {

/// The hidden units of an unrestricted Boltzmann machine, whose visible units are its parents.
class BoltzmannLayer : public SizedLayer {
 public:
  struct Couplings {
    bool visible = true;
    bool hidden = true;
    bool between = true;
  };

  BoltzmannLayer();

  const Couplings& couplings() const { return couplings_; }

  void declare(Options& options) override;
  std::vector<Vertex> place(const Site& site) const override;
  Tensors pretrain(const Pretraining& task) const override;
  bool feedforward() const override { return couplings_.between && !couplings_.hidden; }

 private:
  Couplings couplings_;
  Index clamped_steps_ = 10;
};

/// Null if the graph has none.
const BoltzmannLayer* boltzmann_layer_of(const Graph& graph);

}  // namespace dbn
