#pragma once

#include <dbn/detail/modelled_data.hpp>
#include <dbn/likelihood.hpp>

// What the likelihoods of stacks and of machines share.
namespace dbn::detail {

inline constexpr double most_exact_work = 2e12;  // multiply-adds: some seconds
inline constexpr Index usual_temperatures = 10'000;
inline constexpr Index usual_chains = 200;

/// Some million values' worth of rows.
std::vector<Index> typical_rows(const ModelledData& data);

/// The log of the mean of exp(logs), and its variance by the delta method.
struct Estimate {
  double log_mean;
  double variance = 0;

  explicit Estimate(std::span<const double> logs);
};

/// The mean log-likelihood of some rows under independent inputs.
double baseline_likelihood(const ModelledData& data, std::span<const Index> rows);

Likelihood stack_likelihood(const ModelledData& data, const LikelihoodOptions& options);
Likelihood machine_likelihood(const ModelledData& data, const LikelihoodOptions& options);

}  // namespace dbn::detail
