#include <dbn/layers/density/states.hpp>

#include <algorithm>
#include <cmath>

namespace dbn {

float state_step(const dbn_traits& traits) {
  if (traits.support == DBN_CONTINUOUS) return 0;
  return traits.support == DBN_DISCRETE ? (traits.highest - traits.lowest) / (traits.levels - 1)
                                        : 1;
}

std::vector<Variable> variables_of(const Units& units) {
  const dbn_traits& traits = units.type.traits;
  std::vector<Variable> variables;
  for (Index c = 0; c < units.width && traits.support == DBN_DISCRETE; ++c) {
    variables.push_back({c, 1, traits.levels, traits.lowest, state_step(traits)});
  }
  for (std::size_t g = 1; g < units.groups.size() && traits.support == DBN_ONE_HOT; ++g) {
    const Index width = units.groups[g] - units.groups[g - 1];
    variables.push_back({units.groups[g - 1], width, width});
  }
  return variables;
}

std::vector<double> state_energies(const UnitBlock& units, const Variable& variable) {
  std::vector<double> energies(variable.states);
  if (variable.step == 0) return energies;
  const ScratchTile states({nullptr, variable.states, 1, line_floats});
  for (Index s = 0; s < variable.states; ++s) states.row(s)[0] = variable.value(s, 0);
  units.add_energy(states, energies.data());
  return energies;
}

double log_sum_exp(std::span<const double> values) {
  const double largest = std::ranges::max(values);
  double sum = 0;
  for (const double value : values) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

void StateSpace::add(const Units& units, bool fixed) {
  blocks_.push_back({fixed ? std::vector<Variable>() : variables_of(units), units.width});
  if (blocks_.back().variables.empty() && !fixed) size_ = HUGE_VAL;
  for (const Variable& variable : blocks_.back().variables) size_ *= variable.states;
}

double StateSpace::work(double each) const {
  constexpr double listing_cost = 1400;  // of one value, which is scalar work
  for (const Block& block : blocks_) each += listing_cost * block.width;
  return size_ * each;
}

std::vector<Tensor> StateSpace::states(Index first, Index count) const {
  std::vector<Tensor> tensors;
  tensors.reserve(blocks_.size());
  for (const Block& block : blocks_) tensors.emplace_back(count, block.width);
  for (Index r = 0; r < count; ++r) {
    Index rest = first + r;
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      for (const Variable& variable : blocks_[b].variables) {
        for (Index c = 0; c < variable.width; ++c)
          tensors[b](r, variable.first + c) = variable.value(rest % variable.states, c);
        rest /= variable.states;
      }
    }
  }
  return tensors;
}

double StateSpace::log_sum(Index width, Energies energies) const {
  const auto size = static_cast<Index>(size_);
  const Index step = divide_up(Index{1} << 20, width);
  std::vector<double> sums;
  for (Index first = 0; first < size; first += step) {
    std::vector<double> logs = energies(states(first, std::min(step, size - first)));
    for (double& value : logs) value = -value;
    sums.push_back(log_sum_exp(logs));
  }
  return log_sum_exp(sums);
}

}  // namespace dbn
