#pragma once

#include <dbn/detail/report/groups.hpp>
#include <dbn/layers/boltzmann/wiring.hpp>
#include <dbn/report.hpp>

namespace dbn::page {

/// Up to `most` rows in rising order: one at random from each of that many equal stretches.
std::vector<Index> some_rows(Index count, Index most, RandomKey key);

/// For calls that would only repeat the notes and warnings of an earlier one.
inline Runtime unobserved(const Runtime& runtime) { return {runtime.threads, runtime.plugin_path}; }

/// "450 rows", or "2,000 of the 60,000 rows".
std::string rows_among(Index some, Index all);

/// What the sections of a model's page show. Each takes only as many rows as it has room and time
/// for.
struct Subject {
  /// Throws InputError if the model cannot read the data, and gives the data's warnings once.
  Subject(const Model& original, const std::optional<Data>& all, const ReportOptions& chosen);

  const Graph& graph() const { return model.graph(); }
  /// At most `most`, and fewer if the model is very large.
  Data rows(Index most) const;
  /// Whether the model predicts, and some of these rows have its target.
  bool can_score(const Data& some) const;
  /// By the target or the labels, or else by the predictions.
  Groups groups(const Data& some) const;

  Model model;  ///< it tells no observer
  const std::optional<Data>& data;
  const ReportOptions& options;
  RandomKey key;
  std::vector<Coupling> couplings;  ///< of a `boltzmann` layer; otherwise none
  Index weights;
};

}  // namespace dbn::page
