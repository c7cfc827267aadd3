#include <dbn/likelihood.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/measurement.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/layers/density/states.hpp>
#include <dbn/layers/rbm/pseudo_likelihood.hpp>
#include <dbn/layers/rbm/stack.hpp>

namespace dbn {
namespace {

using detail::ModelledData;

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

}  // namespace

Likelihood likelihood(const Model& model, const Data& data, const LikelihoodOptions& options) {
  data.require_rows();
  if (std::min({options.temperatures.value_or(1), options.chains.value_or(1),
                options.sampled_rows}) < 1) {
    throw InputError("temperatures, chains and sampled rows must be 1 or more");
  }
  Likelihood result;
  with_threads(model.runtime().threads, [&] {
    const ModelledData modelled(model, data);
    result = detail::is_machine(model, model.generative_stage())
                 ? detail::machine_likelihood(modelled, options)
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
  data.require_rows();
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
