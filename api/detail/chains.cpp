#include <dbn/detail/chains.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>

namespace dbn::detail {

void note_if_approximate(const Sampler& sampler, const Model& model) {
  if (sampler.exact()) return;
  model.runtime().observer->note(
      "known cells lie below the top layer, so this is an approximation");
}

void check_settled(const Values& values) {
  for (const auto& [vertex, tensor] : values) {
    if (std::ranges::all_of(tensor.values, [](float x) { return std::abs(x) < 1e6F; })) continue;
    throw Error(
        "the chains ran away: with unbounded units on both sides a model may have no "
        "distribution to sample; use bernoulli hidden units");
  }
}

}  // namespace dbn::detail
