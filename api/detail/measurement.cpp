#include <dbn/detail/measurement.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/layers/density/independent.hpp>
#include <dbn/layers/density/states.hpp>

namespace dbn::detail {

std::vector<Index> typical_rows(const ModelledData& data) {
  return spread_rows(data.rows.rows(), divide_up(4'000'000, data.graph.width()));
}

Estimate::Estimate(std::span<const double> logs)
    : log_mean(log_sum_exp(logs) - std::log(logs.size())) {
  for (const double log : logs) variance += std::pow(std::expm1(log - log_mean), 2);
  variance /= logs.size() * std::max<double>(logs.size() - 1, 1);
}

double baseline_likelihood(const ModelledData& data, std::span<const Index> rows) {
  double sum = 0;
  for (const Index input : data.graph.inputs()) {
    if (!data.graph[input].is_target())
      sum += independent_log_likelihood(data.graph[input], data.rows, rows);
  }
  return sum;
}

}  // namespace dbn::detail
