#include <dbn/likelihood.hpp>

#include <fmt/format.h>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/measurement.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/layers/boltzmann/machine_partition.hpp>
#include <dbn/layers/density/independent.hpp>
#include <dbn/layers/rbm/pseudo_likelihood.hpp>
#include <dbn/layers/rbm/stack.hpp>

namespace dbn {
namespace {

using detail::ModelledData;

Likelihood machine_likelihood(const ModelledData& data, const LikelihoodOptions& options) {
  const auto& density = dynamic_cast<const MachineDensity&>(*data.density);
  Likelihood result{.method = "exact", .rows = data.rows.rows()};
  if (!options.anneal && exact_log_z_work(density.machine()) <= detail::most_exact_work) {
    result.log_z = exact_log_z(density.machine());
  } else {
    Values typical = input_values(data.graph, data.rows, detail::typical_rows(data));
    density.infer(typical);
    const detail::Estimate z(annealed_log_z(
        density.machine(), typical, options.temperatures.value_or(detail::usual_temperatures),
        options.chains.value_or(detail::usual_chains), RandomKey(options.seed) / "forward",
        data.observer));
    result.method = "AIS";
    result.log_z = z.log_mean;
    result.error = std::sqrt(z.variance);
  }
  double energy = 0;
  data.for_each_chunk([&](std::span<const Index> rows, Values& values) {
    energy += rows.size() * detail::mean_of(density.free_energy(values));
  });
  result.log_likelihood = -energy / result.rows - *result.log_z;
  result.baseline = detail::baseline_likelihood(data, row_range(0, result.rows));
  if (!density.free_energy_is_exact()) {
    result.caveats.emplace_back(
        "the hidden units are coupled, so this is a variational lower bound");
  }
  return result;
}

// Grey pixels, say, are no state of a binary unit.
bool lies_between_states(const Vertex& input, const Tensor& values) {
  const dbn_traits& traits = input.units.type.traits;
  const float step = state_step(traits);
  return step != 0 && std::ranges::any_of(values.values, [&](float x) {
           return std::abs(std::remainder(x - traits.lowest, step)) > 1e-3F;
         });
}

std::vector<std::string> data_caveats(const ModelledData& data) {
  if (const auto partial = data.partial_rows_caveat()) return {*partial};
  std::vector<std::string> caveats;
  for (const auto& [vertex, values] :
       input_values(data.graph, data.rows, detail::typical_rows(data))) {
    const Vertex& input = data.graph[vertex];
    if (input.is_target() || !lies_between_states(input, values)) continue;
    caveats.push_back(fmt::format(
        "{} holds values between the states of {} units, so this is no true probability",
        quote(input.name), input.units.type.name()));
  }
  return caveats;
}

void require_rows(const Data& data) {
  if (data.rows() == 0) throw InputError(data.table.source() + " has no rows");
}

}  // namespace

double detail::baseline_likelihood(const ModelledData& data, std::span<const Index> rows) {
  double sum = 0;
  for (const Index input : data.graph.inputs()) {
    if (!data.graph[input].is_target())
      sum += independent_log_likelihood(data.graph[input], data.rows, rows);
  }
  return sum;
}

Likelihood likelihood(const Model& model, const Data& data, const LikelihoodOptions& options) {
  require_rows(data);
  if (std::min({options.temperatures.value_or(1), options.chains.value_or(1),
                options.sampled_rows}) < 1) {
    throw InputError("temperatures, chains and sampled rows must be 1 or more");
  }
  Likelihood result;
  with_threads(model.runtime().threads, [&] {
    const ModelledData modelled(model, data);
    result = detail::is_machine(model, model.generative_stage())
                 ? machine_likelihood(modelled, options)
                 : detail::stack_likelihood(modelled, options);
    std::ranges::move(data_caveats(modelled), std::back_inserter(result.caveats));
  });
  if (!std::isfinite(result.log_likelihood)) {
    throw Error(
        "the likelihood is not finite; with unbounded units on both sides, Z may be infinite");
  }
  return result;
}

double pseudo_likelihood(const Model& model, const Data& data) {
  require_rows(data);
  if (detail::is_machine(model, Stage::pretrained)) {
    throw InputError(
        "pseudo-likelihood needs an rbm layer; measure this model's likelihood instead");
  }
  double sum = 0;
  with_threads(model.runtime().threads, [&] {
    Observer& observer = *model.runtime().observer;
    const ModelledData modelled(model, {model.graph().schema(), {&data, 1}, observer},
                                Stage::pretrained);
    const auto& stack = dynamic_cast<const Stack&>(*modelled.density);
    const Index first =
        tree_below(model.graph(), model.graph().hidden().front(), "pseudo-likelihood").back();
    if (const auto caveats = data_caveats(modelled); !caveats.empty()) {
      observer.note("pseudo-likelihood: " + caveats.front());
    }
    if (model.generative_stage() != Stage::pretrained)
      observer.note("pseudo-likelihood is that of the first RBM as pretrained");
    modelled.for_each_chunk([&](std::span<const Index> rows, Values& values) {
      sum += rows.size() *
             detail::mean_of(pseudo_likelihood(stack.rbm(first), stack.visible(first, values)));
    });
  });
  return sum / data.rows();
}

}  // namespace dbn
