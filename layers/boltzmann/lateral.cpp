#include <dbn/layers/boltzmann/lateral.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace dbn {
namespace {

Index state_at(std::span<const float> odds, float uniform) {
  Index state = 0;
  while (state + 1 < std::ssize(odds) && (uniform -= odds[state]) >= 0) ++state;
  return state;
}

float mean_of(const Variable& variable, std::span<const float> odds, Index column) {
  if (variable.step == 0) return odds[column];
  float mean = 0;
  for (Index state = 0; state < variable.states; ++state)
    mean += odds[state] * variable.value(state, 0);
  return mean;
}

}  // namespace

bool Lateral::suits(const Units& units) {
  return variables_of(units).size() > 1 && units.type.table.parameter_count == 0;
}

Lateral::Lateral(const UnitBlock& units, const Weights& weights)
    : width_(units.units().width),
      stride_(round_up(width_, line_floats)),
      variables_(variables_of(units.units())),
      rows_(width_ * stride_) {
  const std::vector<double> energies = state_energies(units, variables_.front());
  own_energies_.assign(energies.begin(), energies.end());
  refresh(weights);
}

void Lateral::refresh(const Weights& weights) {
  Buffer row;
  for (Index unit = 0; unit < width_; ++unit) {
    weights.copy_row(unit, row);
    std::ranges::copy(row, &rows_[unit * stride_]);
  }
}

void Lateral::clear_diagonal(const Tile& couplings) const {
  for (Index r = 0; r < couplings.rows; ++r) {
    const Variable& own =
        *--std::ranges::upper_bound(variables_, couplings.first_row + r, {}, &Variable::first);
    const Index first = own.first - couplings.first_column;
    for (Index c = std::max<Index>(first, 0); c < std::min(first + own.width, couplings.columns);
         ++c) {
      couplings.row(r)[c] = 0;
    }
  }
}

void Lateral::find_odds(const Variable& variable, const float* field, std::span<float> odds) const {
  for (Index state = 0; state < variable.states; ++state) {
    odds[state] = variable.step == 0
                      ? field[variable.first + state]
                      : field[variable.first] * variable.value(state, 0) - own_energies_[state];
  }
  const float largest = std::ranges::max(odds);
  float total = 0;
  for (float& value : odds) total += value = std::exp(value - largest);
  for (float& value : odds) value /= total;
}

void Lateral::sweep(const Tile& field, const Tile& state, const Tensor* known, Tempering tempering,
                    DrawKey key, DrawTap tap) const {
  const ScratchTile running(field), mean(field), uniform(field);
  if (!tempering.betas.empty()) shrink_towards(field, tempering.base, tempering.betas, field);
  copy_scaled(field, 1, running);
  copy_scaled(state, 1, mean);
  if (key) key->uniform(uniform);
  std::vector<float> odds;
  for (Index r = 0; r < field.rows; ++r) {
    const Index row = field.first_row + r;
    const float beta = tempering.betas.empty() ? 1 : tempering.betas[row];
    for (const Variable& variable : variables_) {
      if (known != nullptr && (*known)(row, variable.first) != 0) continue;
      odds.resize(variable.states);
      find_odds(variable, running.row(r), odds);
      const Index chosen = key ? state_at(odds, uniform.row(r)[variable.first]) : 0;
      for (Index c = 0, unit = variable.first; c < variable.width; ++c, ++unit) {
        field.row(r)[unit] = running.row(r)[unit];
        mean.row(r)[unit] = mean_of(variable, odds, c);
        const float value = key ? variable.value(chosen, c) : mean.row(r)[unit];
        const float change = beta * (value - std::exchange(state.row(r)[unit], value));
        if (change == 0) continue;
        add_rows({&rows_[unit * stride_], 1, width_}, {&change, 1}, {running.row(r), 1, width_});
      }
    }
  }
  tap({field, mean, state});
}

}  // namespace dbn
