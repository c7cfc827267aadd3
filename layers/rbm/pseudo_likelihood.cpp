#include <dbn/layers/rbm/pseudo_likelihood.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/compute/tile_math.hpp>
#include <dbn/layers/density/states.hpp>

namespace dbn {
namespace {

constexpr Index rows_at_once = 8;

// Adds log p(variable | all others) for the rows of `field`, which holds their whole hidden field.
void add_conditional(const Rbm& rbm, Index part, const Variable& variable, const Tensor& values,
                     const Tile& field, double* totals) {
  std::vector<Buffer> weights(variable.width);
  std::vector<float> scales(field.first_row + field.rows);
  const ScratchTile without(field), with(field);
  copy_scaled(field, 1, without);
  for (Index c = 0; c < variable.width; ++c) {
    rbm.hidden.weights[part].copy_row(variable.first + c, weights[c]);
    for (Index r = field.first_row; r < std::ssize(scales); ++r)
      scales[r] = -values(r, variable.first + c);
    add_bias(without, weights[c].data(), scales);
  }

  const std::vector<double> own = state_energies(rbm.visible[part], variable);
  std::vector<double> by_state(variable.states * field.rows), scores(variable.states);
  for (Index s = 0; s < variable.states; ++s) {
    const Index c = variable.step == 0 ? s : 0;
    const float value = variable.value(s, c);
    std::fill_n(&by_state[s * field.rows], field.rows,
                value * rbm.visible[part].bias()[variable.first + c] - own[s]);
    std::fill(scales.begin() + field.first_row, scales.end(), value);
    copy_scaled(without, 1, with);
    add_bias(with, weights[c].data(), scales);
    rbm.hidden.units.add_log_normaliser(with, &by_state[s * field.rows]);
  }

  for (Index r = 0; r < field.rows; ++r) {
    const auto seen = values.row(field.first_row + r).subspan(variable.first, variable.width);
    const Index state = variable.step == 0
                            ? std::ranges::max_element(seen) - seen.begin()
                            : std::lround((seen[0] - variable.lowest) / variable.step);
    for (Index s = 0; s < variable.states; ++s) scores[s] = by_state[s * field.rows + r];
    totals[r] += scores[state] - log_sum_exp(scores);
  }
}

// Adds the terms of one visible unit, for the rows whose whole hidden field is `field`.
void add_flip_scores(const Rbm& rbm, const Tensor& values, Index unit, const Tile& field,
                     std::span<const double> normalisers, double* totals) {
  const UnitBlock& visible = rbm.visible.front();
  const dbn_traits& traits = visible.units().type.traits;
  const Tile column{nullptr, field.rows, 1, line_floats};
  const ScratchTile before(column), after(column), moved(field);
  std::vector<float> changes(field.rows);
  std::vector<double> gains(field.rows), own(field.rows), own_flipped(field.rows);
  for (Index r = 0; r < field.rows; ++r) {
    before.row(r)[0] = values(field.first_row + r, unit);
    after.row(r)[0] = traits.lowest + traits.highest - before.row(r)[0];
    changes[r] = after.row(r)[0] - before.row(r)[0];
  }
  visible.add_energy(before, own.data());
  visible.add_energy(after, own_flipped.data());

  Buffer weights;
  rbm.hidden.weights.front().copy_row(unit, weights);
  copy_scaled(field, 1, moved);
  Tile from_top = moved;  // `changes` counts its rows from the tile's first
  from_top.first_row = 0;
  add_bias(from_top, weights.data(), changes);
  rbm.hidden.units.add_log_normaliser(moved, gains.data());
  for (Index r = 0; r < field.rows; ++r) {
    const double gain =
        gains[r] - normalisers[r] + changes[r] * visible.bias()[unit] + own[r] - own_flipped[r];
    totals[r] -= std::max(gain, 0.0) + std::log1p(std::exp(-std::abs(gain)));
  }
}

Tensor hidden_fields(const Rbm& rbm, const VisibleState& visible) {
  Tensor fields(visible.rows(), rbm.hidden_width());
  rbm.hidden.field(visible.signals(), fields.rows,
                   [&](const Tile& tile) { write_block(tile, fields); });
  return fields;
}

}  // namespace

std::vector<double> pseudo_likelihood(const Rbm& rbm, const VisibleState& visible) {
  rbm.require_energy("pseudo-likelihood");
  if (rbm.label_part)
    throw InputError("pseudo-likelihood would need the target, which counts as unknown");
  std::vector<std::vector<Variable>> variables;
  for (const UnitBlock& part : rbm.visible) {
    variables.push_back(variables_of(part.units()));
    if (!variables.back().empty() && !part.has_parameters()) continue;
    throw InputError("pseudo-likelihood needs visible units with a few fixed states, which " +
                     part.units().type.name() + " units are not");
  }
  const Tensor fields = hidden_fields(rbm, visible);
  std::vector<double> totals(fields.rows);
  const Tiling tiling{fields.rows, fields.columns, rows_at_once,
                      round_up(fields.columns, line_floats)};
  for_each_tile(tiling, visible.part(0).columns, [&](const Tile& field) {
    read_block(fields, field);
    for (Index p = 0; p < rbm.parts(); ++p) {
      for (const Variable& variable : variables[p]) {
        add_conditional(rbm, p, variable, visible.part(p), field, &totals[field.first_row]);
      }
    }
  });
  return totals;
}

std::vector<double> flip_scores(const Rbm& rbm, const VisibleState& visible) {
  const Tensor& values = visible.part(0);
  const Tensor fields = hidden_fields(rbm, visible);
  std::vector<double> totals(fields.rows);
  const Tiling tiling = Tiling::batch(fields.rows, fields.columns, true);
  for_each_tile(tiling, values.columns, [&](const Tile& field) {
    read_block(fields, field);
    std::vector<double> normalisers(field.rows);
    rbm.hidden.units.add_log_normaliser(field, normalisers.data());
    for (Index unit = 0; unit < values.columns; ++unit) {
      add_flip_scores(rbm, values, unit, field, normalisers, &totals[field.first_row]);
    }
  });
  return totals;
}

}  // namespace dbn
