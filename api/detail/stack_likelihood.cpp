#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/detail/measurement.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/layers/rbm/partition.hpp>
#include <dbn/layers/rbm/stack.hpp>

namespace dbn::detail {
namespace {

class Measurement {
 public:
  Measurement(const ModelledData& data, const LikelihoodOptions& options)
      : options_(options),
        data_(data),
        tree_(tree_below(data.graph, data.graph.hidden().back(), "a likelihood")),
        top_(stack().rbm(tree_.back())) {
    for (const Index vertex : tree_) stack().rbm(vertex).require_energy("a likelihood");
    if (tree_.size() > 1)
      result.caveats.emplace_back("for a stack this is a variational lower bound");
  }

  void run() {
    std::vector<double> logs, totals;
    std::vector<float> counts;
    data_.for_each_chunk([&](std::span<const Index> rows, Values& values) {
      add_rows(rows, values, logs, totals, counts);
    });
    std::vector<Index> rows = row_range(0, std::ssize(logs));
    if (counts.empty()) {
      measure_one_z(mean_of(logs));
    } else {
      rows = measure_z_by_length(logs, counts);
    }
    result.rows = std::ssize(rows);
    result.baseline = baseline_likelihood(data_, rows);
    if (totals.empty()) return;
    double words = 0;
    for (const Index row : rows) words += totals[row];
    result.perplexity = std::exp(-result.log_likelihood * result.rows / words);
    result.baseline_perplexity = std::exp(-result.baseline * result.rows / words);
  }

  Likelihood result{"exact"};

 private:
  const Stack& stack() const { return dynamic_cast<const Stack&>(*data_.density); }

  // With samples of the layers below the top.
  Values values_of(std::span<const Index> rows) const {
    Values values = input_values(data_.graph, data_.rows, rows);
    stack().up(values, std::span(tree_).first(tree_.size() - 1), key_ / "sample");
    return values;
  }

  std::vector<Index> sampled_rows() const {
    std::vector<Index> rows = row_range(0, data_.rows.rows());
    (key_ / "rows").shuffle(rows);
    rows.resize(std::min(std::ssize(rows), options_.sampled_rows));
    return rows;
  }

  // log p(v) + log Z, or its bound: each lower RBM adds  log p(v | h) - log p(h | v) = F(h) - F(v),
  // and if its weights are untied, the gap between the two couplings.
  void add_rows(std::span<const Index> rows, Values& values, std::vector<double>& logs,
                std::vector<double>& totals, std::vector<float>& top_counts) const {
    stack().up(values, std::span(tree_).first(tree_.size() - 1), key_ / "bound" / rows.front());
    logs.resize(logs.size() + rows.size());
    const auto these = std::span(logs).last(rows.size());
    for (const Index vertex : tree_) {
      const Rbm& rbm = stack().rbm(vertex);
      const VisibleState visible = stack().visible(vertex, values);
      const Counts counts = bias_scales(visible.signals());
      std::ranges::transform(these, visible_free_energy(rbm, visible), these.begin(), std::minus());
      if (rbm.parts() == 1 && stack().graph().schema().blocks().size() == 1) {
        totals.insert(totals.end(), counts.begin(), counts.end());
      }
      if (vertex == tree_.back()) {
        top_counts.insert(top_counts.end(), counts.begin(), counts.end());
        continue;
      }
      if (rbm.label_part)
        throw InputError("a likelihood needs the target at the top layer, or nowhere");
      std::ranges::transform(these, hidden_free_energy(rbm, values.at(vertex), counts),
                             these.begin(), std::plus());
      if (rbm.generative.empty()) continue;
      std::ranges::transform(these, untied_gap(rbm, visible, values.at(vertex)), these.begin(),
                             std::plus());
    }
  }

  RbmAnnealing start_annealing(Index temperatures) {
    const Values typical = values_of(typical_rows(data_));
    result.method = "AIS";
    return {top_, stack().visible(tree_.back(), typical),
            options_.temperatures.value_or(temperatures), data_.observer};
  }

  void measure_one_z(double mean_log) {
    if (!options_.anneal && exact_log_z_work(top_) <= most_exact_work) {
      result.log_z = exact_log_z(top_, 0);
    } else {
      RbmAnnealing chains = start_annealing(usual_temperatures);
      const Index count = options_.chains.value_or(usual_chains);
      const Estimate z(chains.forward(count, {}, key_ / "forward"));
      result.log_z = z.log_mean;
      result.error = std::sqrt(z.variance);
      if (options_.reverse && !top_.label_part)
        result.reverse = mean_log + reverse_offset(chains, count);
    }
    result.log_likelihood = mean_log - *result.log_z;
  }

  // Reverse AIS on a few rows, less their free energy, which serves as a control variate.
  double reverse_offset(RbmAnnealing& chains, Index count) const {
    const std::vector<Index> rows = sampled_rows();
    const Index copies = divide_up(count, std::ssize(rows));
    Values values;
    for (const auto& [vertex, once] : values_of(rows)) {
      for (Index copy = 0; copy < copies; ++copy) append_rows(values[vertex], once);
    }
    const std::vector<double> logs =
        chains.reverse(stack().visible(tree_.back(), values), key_ / "reverse");
    double sum = 0;
    for (std::size_t r = 0; r < rows.size(); ++r)
      sum += Estimate(every_nth(logs, r, rows.size())).log_mean;
    return sum / rows.size();
  }

  static std::vector<double> every_nth(std::span<const double> values, std::size_t first,
                                       std::size_t step) {
    std::vector<double> taken;
    for (std::size_t i = first; i < values.size(); i += step) taken.push_back(values[i]);
    return taken;
  }

  // Each length has its own Z. Returns the rows that were scored.
  std::vector<Index> measure_z_by_length(std::span<const double> logs, Counts counts) {
    std::vector<Index> rows = row_range(0, std::ssize(logs));
    const double work = most_exact_work / std::set(counts.begin(), counts.end()).size();
    const bool exact = !options_.anneal && exact_log_z_work(top_) <= work;
    if (!exact) rows = sampled_rows();
    std::map<float, Index> rows_of_length;
    for (const Index row : rows) ++rows_of_length[counts[row]];
    std::vector<float> lengths;
    lengths.reserve(rows_of_length.size());
    for (const auto& entry : rows_of_length) lengths.push_back(entry.first);

    std::vector<double> weights;
    if (!exact) {
      weights = start_annealing(1000).forward(options_.chains.value_or(20) * std::ssize(lengths),
                                              lengths, key_ / "forward");
      result.caveats.push_back(
          fmt::format("Z depends on a row's length, so this is a random sample of {}, by seed {}",
                      count_of(std::ssize(rows), "row"), options_.seed));
    }
    double sum = 0, variance = 0;
    for (std::size_t l = 0; l < lengths.size(); ++l) {
      const Estimate z(exact ? std::vector{exact_log_z(top_, lengths[l])}
                             : every_nth(weights, l, lengths.size()));
      sum -= rows_of_length[lengths[l]] * z.log_mean;
      variance += std::pow(rows_of_length[lengths[l]], 2) * z.variance;
    }
    for (const Index row : rows) sum += logs[row];
    result.log_likelihood = sum / rows.size();
    if (!exact) result.error = std::sqrt(variance) / rows.size();
    return rows;
  }

  const LikelihoodOptions& options_;
  RandomKey key_{static_cast<std::uint64_t>(options_.seed)};
  const ModelledData& data_;
  std::vector<Index> tree_;
  const Rbm& top_;
};

}  // namespace

Likelihood stack_likelihood(const ModelledData& data, const LikelihoodOptions& options) {
  Measurement measurement(data, options);
  measurement.run();
  return measurement.result;
}

}  // namespace dbn::detail
