#include <dbn/layers/anneal/problem.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {

Problem::Problem(ProblemFormat format, std::vector<ProblemTerm> terms, Index variables)
    : format_(format), terms_(std::move(terms)), variables_(variables) {
  if (variables < 0 || variables > most_variables || std::ssize(terms_) > most_terms) {
    throw InputError(fmt::format("a problem may have {} and {}, but this has {} and {}",
                                 count_of(most_variables, "variable"), count_of(most_terms, "term"),
                                 variables, terms_.size()));
  }
  const Index end = variables > 0 ? variables : most_variables;
  for (const auto& [i, j, weight] : terms_) {
    if (std::min(i, j) < 0 || std::max(i, j) >= end) {
      throw InputError(
          fmt::format("term ({}, {}): expected variables from 0 to {}", i, j, end - 1));
    }
    if (!(std::abs(weight) <= largest_weight)) {
      throw InputError(fmt::format("term ({}, {}): expected a weight from -{} to {}, got {}", i, j,
                                   largest_weight, largest_weight, weight));
    }
    variables_ = std::max({variables_, i + 1, j + 1});
  }
  if (variables_ == 0) throw InputError("a problem needs at least one variable");
}

double Problem::energy(std::span<const int> state) const {
  const auto allowed = [&](int value) { return value == 1 || value == low_value(); };
  if (std::ssize(state) != variables_ || !std::ranges::all_of(state, allowed)) {
    throw InputError(fmt::format("expected a state of {}, each {} or 1",
                                 count_of(variables_, "value"), low_value()));
  }
  double total = 0;
  for (const auto& [i, j, weight] : terms_) {
    if (format_ == ProblemFormat::maxcut) {
      total -= state[i] != state[j] ? weight : 0;
    } else {
      total += weight * (i == j ? state[i] : state[i] * state[j]);
    }
  }
  return total;
}

}  // namespace dbn
