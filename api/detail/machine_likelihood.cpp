#include <cmath>

#include <dbn/detail/measurement.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/layers/boltzmann/machine_partition.hpp>

namespace dbn::detail {

Likelihood machine_likelihood(const ModelledData& data, const LikelihoodOptions& options) {
  const auto& density = dynamic_cast<const MachineDensity&>(*data.density);
  Likelihood result{.method = "exact", .rows = data.rows.rows()};
  if (!options.anneal && exact_log_z_work(density.machine()) <= most_exact_work) {
    result.log_z = exact_log_z(density.machine());
  } else {
    Values typical = input_values(data.graph, data.rows, typical_rows(data));
    density.infer(typical);
    const Estimate z(annealed_log_z(
        density.machine(), typical, options.temperatures.value_or(usual_temperatures),
        options.chains.value_or(usual_chains), RandomKey(options.seed) / "forward", data.observer));
    result.method = "AIS";
    result.log_z = z.log_mean;
    result.error = std::sqrt(z.variance);
  }
  double energy = 0;
  data.for_each_chunk([&](std::span<const Index> rows, Values& values) {
    energy += rows.size() * mean_of(density.free_energy(values));
  });
  result.log_likelihood = -energy / result.rows - *result.log_z;
  result.baseline = baseline_likelihood(data, row_range(0, result.rows));
  if (!density.free_energy_is_exact()) {
    result.caveats.emplace_back(
        "the hidden units are coupled, so this is a variational lower bound");
  }
  return result;
}

}  // namespace dbn::detail
