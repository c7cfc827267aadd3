#include <dbn/layers/anneal/temperatures.hpp>

#include <algorithm>

#include <dbn/layers/anneal/replicas.hpp>

namespace dbn::annealing {
namespace {

constexpr double hot_acceptance = 0.12;  // of the uphill flips out of a local minimum
constexpr double cheap_share = 0.02;     // of those flips: the cheapest, which freeze last
constexpr double cold_barrier = 8;       // their cost, in cold temperatures

// In rising order, and without costs that are only rounding.
std::vector<double> uphill_costs(const SpinGlass& glass, RandomKey key) {
  constexpr Index quenching_sweeps = 12, enough_spins = 4096;
  Replicas replicas(glass, key);
  for (Index sweep = 0; sweep < quenching_sweeps; ++sweep) replicas.sweep();
  replicas.settle();
  std::vector<double> costs;
  for (Index i = 0; i < glass.size(); i += divide_up(glass.size(), enough_spins)) {
    double rounding = 0;
    for (const SpinGlass::Link& link : glass.links_of(i)) rounding += 1e-12 * std::abs(link.weight);
    for (Index r = 0; r < Replicas::count; ++r) {
      if (replicas.cost(r, i) > rounding) costs.push_back(replicas.cost(r, i));
    }
  }
  std::ranges::sort(costs);
  return costs;
}

// Bisects log T until the mean of exp(-cost / T) is `acceptance`.
double temperature_for(const std::vector<double>& costs, double acceptance) {
  double low = costs.front() / 100, high = costs.back();
  while (high > 1.02 * low) {
    const double middle = std::sqrt(low * high);
    double accepted = 0;
    for (const double cost : costs) accepted += std::exp(-cost / middle);
    (accepted < acceptance * costs.size() ? low : high) = middle;
  }
  return high;
}

}  // namespace

TemperatureRange choose_temperatures(const SpinGlass& glass, RandomKey key) {
  const std::vector<double> costs = uphill_costs(glass, key);
  if (costs.empty()) return {1, 1 / cold_barrier};
  // Even a few very strong links must be free to give way at first.
  double hot = temperature_for(costs, hot_acceptance);
  for (const double weight : glass.exact_weights) hot = std::max(hot, std::abs(weight) / 2);
  return {hot, costs[static_cast<Index>(cheap_share * costs.size())] / cold_barrier};
}

}  // namespace dbn::annealing
