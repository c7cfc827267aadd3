#pragma once

#include <cmath>

#include <dbn/detail/modelled_data.hpp>
#include <dbn/layers/density/states.hpp>
#include <dbn/likelihood.hpp>

// What the likelihoods of stacks and of machines share.
namespace dbn::detail {

inline constexpr double most_exact_work = 2e12;  // multiply-adds: some seconds
inline constexpr Index usual_temperatures = 10'000;
inline constexpr Index usual_chains = 200;

/// Some million values' worth of rows.
inline std::vector<Index> typical_rows(const ModelledData& data) {
  return spread_rows(data.rows.rows(), divide_up(4'000'000, data.graph.width()));
}

/// The log of the mean of exp(logs), and its variance by the delta method.
struct Estimate {
  double log_mean;
  double variance = 0;

  explicit Estimate(std::span<const double> logs)
      : log_mean(log_sum_exp(logs) - std::log(logs.size())) {
    for (const double log : logs) variance += std::pow(std::expm1(log - log_mean), 2);
    variance /= logs.size() * std::max<double>(logs.size() - 1, 1);
  }
};

/// The mean log-likelihood of some rows under independent inputs.
double baseline_likelihood(const ModelledData& data, std::span<const Index> rows);

Likelihood stack_likelihood(const ModelledData& data, const LikelihoodOptions& options);

}  // namespace dbn::detail
