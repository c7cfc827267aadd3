#pragma once

#include <optional>
#include <vector>

#include <dbn/layers/rbm/energy.hpp>
#include <dbn/layers/rbm/gibbs.hpp>

// An RBM's partition function Z. With count units it depends on their total, `count`.
namespace dbn {

/// log Z as a sum over the side with fewer states.
double exact_log_z(const Rbm& rbm, float count);
/// What that costs, in multiply-adds. Infinite if neither side has finitely many states.
double exact_log_z_work(const Rbm& rbm);

/// Annealed importance sampling, along the path of Gibbs::betas from independent units to the RBM.
class RbmAnnealing {
 public:
  /// The independent units are fitted to `typical`. Any would do; close ones need fewer steps.
  RbmAnnealing(const Rbm& rbm, const VisibleState& typical, Index temperatures, Observer& observer);

  /// For each chain, the log of an unbiased estimate of Z. The chains take `counts` in turn.
  std::vector<double> forward(Index chains, Counts counts, RandomKey key);
  /// Reverse AIS (Burda, Grosse and Salakhutdinov, 2015), from each row v of `from`. For each, the
  /// log of an unbiased estimate of q(v) / exp(-F(v)), where q is what forward() samples from.
  std::vector<double> reverse(const VisibleState& from, RandomKey key);

 private:
  void start(Index chains, Counts counts, float beta);
  void note_visible(Index part, const Tile& state);
  std::vector<double> log_z_of_base() const;
  std::vector<double> anneal(bool rising, RandomKey key);

  const Rbm& rbm_;
  Index temperatures_;
  Observer& observer_;
  Gibbs gibbs_;
  std::vector<Buffer> bias_gaps_;  ///< a - base
  std::vector<RowTotals> linear_;  ///< for each part: the sum over the steps of gap.v
};

/// Visible biases that give each part, without couplings, about the means of `typical`.
std::vector<Buffer> base_biases(const Rbm& rbm, const VisibleState& typical);

}  // namespace dbn
