#include <dbn/likelihood.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/stacked_data.hpp>
#include <dbn/layers/rbm/independent.hpp>
#include <dbn/layers/rbm/label_posterior.hpp>
#include <dbn/layers/rbm/partition.hpp>

namespace dbn {
namespace {

constexpr double most_exact_work = 2e12;  // multiply-adds: some seconds
constexpr Index typical_values = 4'000'000;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

// The log of the mean of exp(logs), and its variance by the delta method.
struct Estimate {
  double log_mean;
  double variance = 0;

  explicit Estimate(std::span<const double> logs)
      : log_mean(log_sum_exp(logs) - std::log(logs.size())) {
    for (const double log : logs) variance += std::pow(std::expm1(log - log_mean), 2);
    variance /= logs.size() * std::max<double>(logs.size() - 1, 1);
  }
};

class Measurement {
 public:
  Measurement(const Model& model, const Data& data, const LikelihoodOptions& options)
      : options_(options),
        data_(model, data),
        tree_(stack().tree_below(model.graph().hidden().back(), "a likelihood")),
        top_(stack().rbm(tree_.back())) {
    for (const Index vertex : tree_) stack().rbm(vertex).require_energy("a likelihood");
    if (tree_.size() > 1)
      result.caveats.emplace_back("for a stack this is a variational lower bound");
  }

  void run() {
    std::vector<double> logs, totals;
    std::vector<float> counts;
    data_.for_each_chunk([&](std::span<const Index> rows, Stack::Values& values) {
      add_rows(rows, values, logs, totals, counts);
    });
    std::vector<Index> rows = row_range(0, std::ssize(logs));
    if (counts.empty()) {
      measure_one_z(mean_of(logs));
    } else {
      rows = measure_z_by_length(logs, counts);
    }
    result.rows = std::ssize(rows);
    measure_baseline(rows);
    if (totals.empty()) return;
    double words = 0;
    for (const Index row : rows) words += totals[row];
    result.perplexity = std::exp(-result.log_likelihood * result.rows / words);
    result.baseline_perplexity = std::exp(-result.baseline * result.rows / words);
  }

  Likelihood result{"exact"};

 private:
  const Stack& stack() const { return data_.stack; }

  // With samples of the layers below the top.
  Stack::Values values_of(std::span<const Index> rows) const {
    Stack::Values values = stack().inputs(data_.rows, rows);
    stack().up(values, std::span(tree_).first(tree_.size() - 1), key_ / "sample");
    return values;
  }

  std::vector<Index> sampled_rows() const {
    std::vector<Index> rows = row_range(0, data_.rows.rows());
    (key_ / "rows").shuffle(rows);
    rows.resize(std::min(std::ssize(rows), options_.sampled_rows));
    return rows;
  }

  // log p(v) + log Z, or its bound: each lower RBM adds  log p(v | h) - log p(h | v) = F(h) - F(v).
  void add_rows(std::span<const Index> rows, Stack::Values& values, std::vector<double>& logs,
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
    }
  }

  Annealer annealer(Index usual_temperatures) {
    Index width = 0;
    for (const Vertex& vertex : stack().graph().vertices()) width += vertex.units.width;
    const Stack::Values typical =
        values_of(spread_rows(data_.rows.rows(), divide_up(typical_values, width)));
    result.method = "AIS";
    return {top_, stack().visible(tree_.back(), typical),
            options_.temperatures.value_or(usual_temperatures)};
  }

  void measure_one_z(double mean_log) {
    if (!options_.anneal) result.log_z = exact_log_z(top_, 0, most_exact_work);
    if (!result.log_z) {
      Annealer chains = annealer(10'000);
      const Index count = options_.chains.value_or(200);
      const Estimate z(chains.forward(count, {}, key_ / "forward"));
      result.log_z = z.log_mean;
      result.error = std::sqrt(z.variance);
      if (options_.reverse && !top_.label_part)
        result.reverse = mean_log + reverse_offset(chains, count);
    }
    result.log_likelihood = mean_log - *result.log_z;
  }

  // Reverse AIS on a few rows, less their free energy, which serves as a control variate.
  double reverse_offset(Annealer& chains, Index count) const {
    const std::vector<Index> rows = sampled_rows();
    const Index copies = divide_up(count, std::ssize(rows));
    Stack::Values values;
    for (const auto& [vertex, once] : values_of(rows)) {
      for (Index copy = 0; copy < copies; ++copy) detail::append_rows(values[vertex], once);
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
    const bool exact = !options_.anneal && exact_log_z(top_, 1, work);
    if (!exact) rows = sampled_rows();
    std::map<float, Index> rows_of_length;
    for (const Index row : rows) ++rows_of_length[counts[row]];
    std::vector<float> lengths;
    lengths.reserve(rows_of_length.size());
    for (const auto& entry : rows_of_length) lengths.push_back(entry.first);

    std::vector<double> weights;
    if (!exact) {
      weights = annealer(1000).forward(options_.chains.value_or(20) * std::ssize(lengths), lengths,
                                       key_ / "forward");
      result.caveats.push_back(
          fmt::format("Z depends on a row's length, so this is a random sample of {}, by seed {}",
                      count_of(std::ssize(rows), "row"), options_.seed));
    }
    double sum = 0, variance = 0;
    for (std::size_t l = 0; l < lengths.size(); ++l) {
      const Estimate z(exact ? std::vector{*exact_log_z(top_, lengths[l], work)}
                             : every_nth(weights, l, lengths.size()));
      sum -= rows_of_length[lengths[l]] * z.log_mean;
      variance += std::pow(rows_of_length[lengths[l]], 2) * z.variance;
    }
    for (const Index row : rows) sum += logs[row];
    result.log_likelihood = sum / rows.size();
    if (!exact) result.error = std::sqrt(variance) / rows.size();
    return rows;
  }

  void measure_baseline(std::span<const Index> rows) {
    for (const Vertex& input : stack().graph().vertices()) {
      if (input.block && !input.is_target())
        result.baseline += independent_log_likelihood(input, data_.rows, rows);
    }
  }

  const LikelihoodOptions& options_;
  RandomKey key_{static_cast<std::uint64_t>(options_.seed)};
  detail::StackedData data_;
  std::vector<Index> tree_;
  const Rbm& top_;
};

// Grey pixels, say, are no state of a binary unit.
bool lies_between_states(const Vertex& input, const Tensor& values) {
  const dbn_traits& traits = input.units.type.traits;
  if (traits.support == DBN_CONTINUOUS) return false;
  const float step =
      traits.support == DBN_DISCRETE ? (traits.highest - traits.lowest) / (traits.levels - 1) : 1;
  return std::ranges::any_of(values.values, [&](float x) {
    return std::abs(std::remainder(x - traits.lowest, step)) > 1e-3F;
  });
}

std::vector<std::string> data_caveats(const Model& model, const Data& data) {
  std::vector<std::string> caveats;
  const EncodedRows rows(model.graph().schema(), {&data, 1}, Observer::silent());
  if (const auto partial = detail::partial_rows_caveat(model.graph(), rows)) return {*partial};
  for (const Vertex& input : model.graph().vertices()) {
    if (!input.block || input.is_target()) continue;
    const auto sample = spread_rows(rows.rows(), divide_up(typical_values, input.units.width));
    if (!lies_between_states(input, input_values(input, rows, sample))) continue;
    caveats.push_back(fmt::format(
        "{} holds values between the states of {} units, so this is no true probability",
        quote(input.name), input.units.type.name()));
  }
  return caveats;
}

void check_measurable(const Model& model, const Data& data) {
  if (model.graph().hidden().empty()) throw InputError("the model has no rbm layer");
  if (data.rows() == 0) throw InputError(data.table.source() + " has no rows");
}

}  // namespace

Likelihood likelihood(const Model& model, const Data& data, const LikelihoodOptions& options) {
  check_measurable(model, data);
  if (std::min({options.temperatures.value_or(1), options.chains.value_or(1),
                options.sampled_rows}) < 1) {
    throw InputError("temperatures, chains and sampled rows must be 1 or more");
  }
  Likelihood result;
  with_threads(model.runtime().threads, [&] {
    Measurement measurement(model, data, options);
    measurement.run();
    result = measurement.result;
    for (std::string& caveat : data_caveats(model, data))
      result.caveats.push_back(std::move(caveat));
  });
  if (!std::isfinite(result.log_likelihood)) {
    throw Error(
        "the likelihood is not finite; with unbounded units on both sides, Z may be infinite");
  }
  return result;
}

double pseudo_likelihood(const Model& model, const Data& data) {
  check_measurable(model, data);
  double sum = 0;
  with_threads(model.runtime().threads, [&] {
    const detail::StackedData stacked(model, data);
    const Index first =
        stacked.stack.tree_below(model.graph().hidden().front(), "pseudo-likelihood").back();
    if (const auto caveats = data_caveats(model, data); !caveats.empty()) {
      model.runtime().observer->note("pseudo-likelihood: " + caveats.front());
    }
    stacked.for_each_chunk([&](std::span<const Index> rows, Stack::Values& values) {
      sum += rows.size() * mean_of(pseudo_likelihood(stacked.stack.rbm(first),
                                                     stacked.stack.visible(first, values)));
    });
  });
  return sum / data.rows();
}

}  // namespace dbn
