#pragma once

#include <vector>

#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {

/// One tile of a half step. A tap may change `state` before the chains take it.
struct Drawn {
  const Tile& field;
  const Tile& mean;
  const Tile& state;  ///< a sample, or else the mean
};

/// A batch of Gibbs chains of one RBM. Every sampler in the library is a way to drive it.
class Gibbs {
 public:
  using Tap = FunctionRef<void(const Drawn&)>;
  /// With a key the units are sampled; without one they take their means.
  using Key = std::optional<RandomKey>;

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

  /// h given some visible state, such as data.
  void up(Signals visible, Key key, Tap tap);
  /// h given the chains' own visible state.
  void up(Key key, Tap tap) { up(visible_list_, key, tap); }
  /// One part of v given h.
  void down(Index part, Key key, Tap tap);

  Index rows() const { return rows_; }
  /// Sets the chains' hidden state from the rows of `states`.
  void set_hidden(const Tensor& states);
  LeftMatrix& hidden() { return hidden_; }
  Signal& visible(Index part) { return visible_[part]; }
  Signals signals() const { return visible_list_; }

 private:
  void draw(const UnitBlock& units, const Tile& field, const float* base, Key key, Counts counts,
            Tap tap, LeftMatrix& chains) const;

  const Rbm& rbm_;
  Index rows_ = 0;
  LeftMatrix hidden_;
  std::vector<Signal> visible_;
  std::vector<const Signal*> visible_list_;
};

}  // namespace dbn
