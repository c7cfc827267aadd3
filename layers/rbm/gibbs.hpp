#pragma once

#include <vector>

#include <dbn/layers/density/draw.hpp>
#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {

/// A batch of Gibbs chains of one RBM. Learning, AIS and sampling are ways to drive it.
class Gibbs {
 public:
  explicit Gibbs(const Rbm& rbm);
  Gibbs(const Gibbs&) = delete;
  Gibbs& operator=(const Gibbs&) = delete;

  /// Sets the number of chains. Count units get the totals in `counts`, over and over.
  void start(Index rows, Counts counts = {});

  /// Chain r then follows the RBM whose couplings and hidden bias are multiplied by betas[r], and
  /// whose visible bias is  base + betas[r] (a - base).  Taps still see the untempered field.
  /// No `betas` is the RBM itself, and no `bases` keeps the visible bias.
  std::vector<float> betas;
  std::vector<Buffer> bases;
  /// For visible means in int8. Samples are exact.
  Dither dither;

  /// h given some visible state, such as data.
  void up(Signals visible, DrawKey key, DrawTap tap);
  /// h given the chains' own visible state.
  void up(DrawKey key, DrawTap tap) { up(visible_list_, key, tap); }
  /// One part of v given h.
  void down(Index part, DrawKey key, DrawTap tap);

  Index rows() const { return rows_; }
  /// Sets the chains' hidden state from the rows of `states`.
  void set_hidden(const Tensor& states);
  LeftMatrix& hidden() { return hidden_; }
  Signal& visible(Index part) { return visible_[part]; }
  Signals signals() const { return visible_list_; }

 private:
  const Rbm& rbm_;
  Index rows_ = 0;
  LeftMatrix hidden_;
  std::vector<Signal> visible_;
  std::vector<const Signal*> visible_list_;
};

}  // namespace dbn
