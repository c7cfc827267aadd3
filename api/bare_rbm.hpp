#pragma once

#include <string>
#include <vector>

#include <dbn/model.hpp>

namespace dbn {

/// One RBM on a table's numbers as they are: no column is scaled or left out, and units of two
/// states take values outside their range too. The caller holds the tensors, and may change them
/// between calls. It is immutable and safe to share between threads.
class BareRbm {
 public:
  /// `description` has one `rbm` on one input, whose units are `bernoulli` unless it names them.
  explicit BareRbm(const Description& description, Runtime runtime = {});

  /// The values that the visible units model.
  const Domain& domain() const { return *request_.domain; }
  /// Names of tensors. The weights are visible x hidden.
  std::string weights_name() const;
  std::string visible_bias_name() const;
  std::string hidden_bias_name() const;

  /// Pretrains from nothing.
  Tensors fit(const Data& given) const;
  /// One more pass at a constant rate, from nothing if `tensors` is empty. The result also holds
  /// the chains and the optimiser's state for the next. Each pass needs a `seed` of its own.
  Tensors partial_fit(Tensors tensors, const Data& given, Index seed) const;

  /// The hidden units' means.
  Tensor transform(const Tensors& tensors, const Data& data) const;
  /// Each row after one Gibbs step.
  Tensor gibbs(const Tensors& tensors, const Data& data, Index seed) const;
  /// For each row v, the sum over the units of  log sigmoid(F(v with that unit flipped) - F(v)).
  /// For binary rows that is the pseudo-likelihood. Needs visible units of two states.
  std::vector<double> flip_scores(const Tensors& tensors, const Data& data) const;

  /// An ordinary model, for tables like `means`. Its one row is what missing cells stand for.
  Model model(const Tensors& tensors, const Table& means) const;

 private:
  Graph graph_for(const Table& table, bool strict = false) const;

  Description description_;
  Runtime runtime_;
  UnitLibrary library_;
  InputRequest request_;
};

}  // namespace dbn
