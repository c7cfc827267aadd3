#pragma once

#include <optional>
#include <vector>

#include <dbn/graph/feed.hpp>
#include <dbn/layers/density/clamp.hpp>
#include <dbn/layers/rbm/gibbs.hpp>
#include <dbn/layers/rbm/label_posterior.hpp>

namespace dbn {

/// The visible state that an RBM learns from: the parents' outputs with the labels put in, and with
/// what is latent inferred. Missing cells are sampled, and a missing label is its posterior.
class Observed {
 public:
  Observed(const Pretraining& task, const Rbm& rbm, Source& source, Index missing_steps);

  /// Hands over every tile of every part, and fills signals().
  void read(std::span<const Index> rows, RandomKey key, Source::Take take);
  Signals signals() const { return signal_list_; }
  bool sparse(Index part) const { return source_.signals()[part]->sparse.has_value(); }

  /// With a label part: each row's class or -1, and p(y | x).
  const std::vector<Index>& labels() const { return labels_; }
  LabelPosterior& posterior() { return *posterior_; }
  /// -log p(y | x), summed over the labelled rows.
  double label_loss() const;

 private:
  /// A part that the source leaves incomplete.
  struct Latent {
    Index block;
    Clamp clamp;
    Signal signal;
  };

  void put_in_labels(std::span<const Index> rows);
  void sample_missing(Index rows, RandomKey key);

  const Pretraining& task_;
  const Rbm& rbm_;
  Source& source_;
  Index missing_steps_ = 0;
  std::map<Index, Latent> latent_;  ///< by part
  std::vector<const Signal*> signal_list_;
  Gibbs gibbs_;
  std::vector<Index> labels_;
  std::optional<LabelPosterior> posterior_;
};

}  // namespace dbn
