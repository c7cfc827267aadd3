#pragma once

#include <vector>

#include <dbn/units/unit_block.hpp>

namespace dbn {

/// Columns that take one of a few states together: a discrete unit, or a one-hot group.
struct Variable {
  Index first = 0;
  Index width = 1;
  Index states = 0;
  float lowest = 0;  ///< a discrete unit's first value, and the step to the next
  float step = 0;

  /// What column first + `column` holds in a state.
  float value(Index state, Index column) const {
    return step == 0 ? static_cast<float>(state == column) : lowest + state * step;
  }
};

/// Empty unless the units have finitely many states.
inline std::vector<Variable> variables_of(const Units& units) {
  const dbn_traits& traits = units.type.traits;
  std::vector<Variable> variables;
  for (Index c = 0; c < units.width && traits.support == DBN_DISCRETE; ++c) {
    variables.push_back({c, 1, traits.levels, traits.lowest,
                         (traits.highest - traits.lowest) / (traits.levels - 1)});
  }
  for (std::size_t g = 1; g < units.groups.size() && traits.support == DBN_ONE_HOT; ++g) {
    const Index width = units.groups[g] - units.groups[g - 1];
    variables.push_back({units.groups[g - 1], width, width});
  }
  return variables;
}

}  // namespace dbn
