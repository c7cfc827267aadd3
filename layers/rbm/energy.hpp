#pragma once

#include <vector>

#include <dbn/layers/rbm/rbm.hpp>

// Free energies: minus the log of an RBM's unnormalised probability, with one side summed out.
namespace dbn {

/// A batch of visible states, whole: one tensor for each part.
class VisibleState {
 public:
  VisibleState(const Rbm& rbm, std::vector<const Tensor*> parts);
  VisibleState(const VisibleState&) = delete;
  VisibleState& operator=(const VisibleState&) = delete;

  Index rows() const { return parts_.front()->rows; }
  const Tensor& part(Index at) const { return *parts_[at]; }
  Signals signals() const { return signal_list_; }

 private:
  std::vector<const Tensor*> parts_;
  std::vector<Signal> signals_;
  std::vector<const Signal*> signal_list_;
};

/// F(v) = sum over the parts of (U(v) - a.v) - A(b + v'W). A label part is summed out too.
std::vector<double> visible_free_energy(const Rbm& rbm, const VisibleState& visible);

/// F(h) = U(h) - count b.h - sum over the parts of A(a + Wh)
std::vector<double> hidden_free_energy(const Rbm& rbm, const Tensor& hidden, Counts counts);

/// v'(G - W)h, for an RBM whose generative weights G are untied from W.
std::vector<double> untied_gap(const Rbm& rbm, const VisibleState& visible, const Tensor& hidden);

}  // namespace dbn
