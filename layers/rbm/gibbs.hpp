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
  using HiddenTap = FunctionRef<void(const Drawn&)>;
  using VisibleTap = FunctionRef<void(const Drawn&)>;
  /// With a key the units are sampled; without one they take their means.
  using Key = std::optional<RandomKey>;

  Gibbs(const Rbm& rbm, Precision precision);
  Gibbs(const Gibbs&) = delete;
  Gibbs& operator=(const Gibbs&) = delete;

  /// Sets the number of chains. Count units keep the totals that they have in `data`.
  void start(Index rows, Signals data);

  /// h given some visible state, such as data.
  void up(Signals visible, Key key, HiddenTap tap);
  /// h given the chains' own visible state.
  void up(Key key, HiddenTap tap) { up(visible_list_, key, tap); }
  /// One part of v given h.
  void down(Index part, Key key, VisibleTap tap);

  Index rows() const { return rows_; }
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
