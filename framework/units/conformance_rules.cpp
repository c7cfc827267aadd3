// Checks that a unit keeps to its support, stays finite, and follows the rules of a tile.
#include <algorithm>
#include <numeric>

#include <dbn/units/conformance_checks.hpp>

namespace dbn::conformance {
namespace {

Tensor as_column(const std::vector<double>& totals) {
  Tensor column(std::ssize(totals), 1);
  std::ranges::copy(totals, column.values.begin());
  return column;
}

/// What every function gives for a tile.
struct Results {
  Tensors cells;           ///< a value for each row and column
  Tensors row_sums;        ///< one column
  Tensors parameter_sums;  ///< parameter_count x columns

  explicit Results(const Case& tile) {
    const auto& [probe, field] = tile;
    const Tensor state = probe.sample(field);
    auto [by_field, by_parameter] = probe.mean_backward(field, field);
    cells = {{"mean", probe.mean(field)}, {"sample", state}, {"mean_backward", by_field}};
    parameter_sums["mean_backward"] = by_parameter;
    if (by_parameter.rows > 0) parameter_sums["energy_gradient"] = probe.energy_gradient(state, 1);
    if (!probe.type.has_energy()) return;
    row_sums["energy"] = as_column(probe.energy(state));
    row_sums["log_normaliser"] = as_column(probe.log_normaliser(field));
  }
};

constexpr Tensors Results::* every_kind[] = {&Results::cells, &Results::row_sums,
                                             &Results::parameter_sums};

/// `slack` is in units of `noise`; with 0 the values must be equal.
void compare(std::string_view what, const Tensor& actual, const Tensor& expected, double slack,
             Tally& tally) {
  for (std::size_t at = 0; at < expected.values.size(); ++at) {
    const Estimate value = rounded(expected.values[at]);
    tally.near(what, actual.values[at], {value.value, slack * value.error});
  }
}

void check_finite(const Case& tile, Tally& tally) {
  const Results results(tile);
  for (const auto kind : every_kind) {
    for (const auto& [name, values] : results.*kind) tally.finite(name, values);
  }
}

void check_range(std::string_view what, const Tensor& values, const dbn_traits& traits,
                 Tally& tally) {
  for (const float value : values.values) {
    tally.require(value >= traits.lowest && value <= traits.highest, what, value,
                  "a value from lowest to highest");
  }
}

}  // namespace

void samples_in_support(const Case& tile, Tally& tally) {
  const dbn_traits& traits = tile.probe.type.traits;
  for (Index round = 0; round < 50; ++round) {
    const UnitProbe probe = tile.probe.part(round * tile.field.rows, 0, tile.probe.group_count());
    const Tensor states = probe.sample(tile.field);
    tally.finite("sample", states);
    check_range("sample", states, traits, tally);
    if (traits.support == DBN_CONTINUOUS) continue;
    const double spacing =
        probe.type.grouped() ? 1 : (traits.highest - traits.lowest) / (traits.levels - 1.0);
    for (const float state : states.values) {
      tally.near("sample", state, rounded(state - std::remainder(state - traits.lowest, spacing)));
    }
    if (!probe.type.grouped()) continue;
    for (Index r = 0; r < states.rows; ++r) {
      const auto row = states.row(r).begin();
      for (Index g = 0; g < probe.group_count(); ++g) {
        const double total = std::accumulate(row + probe.groups[g], row + probe.groups[g + 1], 0.0);
        tally.near("total of a sampled group", total, {probe.count(r), 0});
      }
    }
  }
}

void extreme_fields(const Case& tile, Tally& tally) {
  for (const float size : {20.0F, 90.0F, 1e3F, 1e6F}) {
    for (const float sign : {-1.0F, 1.0F}) {
      // The first row is all one value; the others have both signs.
      Case extreme = tile;
      for (float& x : extreme.field.values) x = std::copysign(size, sign * x);
      std::ranges::fill(extreme.field.row(0), sign * size);
      tally.at_field(sign * size);
      check_finite(extreme, tally);
      check_range("mean", extreme.probe.mean(extreme.field), tile.probe.type.traits, tally);
      samples_in_support(extreme, tally);
    }
  }
}

void constant_columns(const Case& tile, Tally& tally) {
  const dbn_traits& traits = tile.probe.type.traits;
  for (const float end : {traits.lowest, traits.highest}) {
    Tensor mean(1, tile.field.columns,
                std::isinf(end) ? std::clamp(0.0F, traits.lowest, traits.highest) : end);
    if (tile.probe.type.grouped()) mean(0, 0) = 1;
    Case started = tile;
    const auto [bias, parameters] = tile.probe.start(mean, Tensor(1, mean.columns));
    tally.finite("bias", bias);
    tally.finite("parameter", parameters);
    started.probe.parameters = parameters;
    started.field = bias;
    check_finite(started, tally);
  }
}

void constraints(const Case& tile, Tally& tally) {
  if (tile.probe.type.table.constrain == nullptr) return tally.skip("the unit has no constraints");
  for (const float wild : {-1e6F, 1e6F}) {
    Case held = tile;
    Tensor& parameters = held.probe.parameters;
    std::ranges::fill(parameters.values, wild);
    parameters = held.probe.constrained(parameters);
    compare("a parameter constrained twice", held.probe.constrained(parameters), parameters, 1,
            tally);
    check_finite(held, tally);
  }
}

void mean_in_place(const Case& tile, Tally& tally) {
  compare("mean", tile.probe.mean_in_place(tile.field), tile.probe.mean(tile.field), 0, tally);
}

void padding_is_ignored(const Case& tile, Tally& tally) {
  const Results clean(tile);
  const Tensor mean =
      tile.probe.mean(block_of(tile.field, tile.field.rows - 1, 0, tile.field.columns));
  const Tensor variance(1, mean.columns, 0.1F);
  const UnitProbe::Pair start = tile.probe.start(mean, variance);
  for (const float padding : {NAN, INFINITY, -1e30F, 50.0F}) {
    Case dirty = tile;
    dirty.probe.padding = padding;
    const Results results(dirty);
    for (const auto kind : every_kind) {
      for (const auto& [name, values] : results.*kind) {
        compare(name, values, (clean.*kind).at(name), 0, tally);
      }
    }
    const auto [bias, parameters] = dirty.probe.start(mean, variance);
    compare("start", bias, start.columns, 0, tally);
    compare("start", parameters, start.parameters, 0, tally);
  }
}

// Sums may change their order with a cut, so they get some slack.
void cuts_change_nothing(const Case& tile, Tally& tally) {
  const auto& [probe, field] = tile;
  const Results whole(tile);
  const auto part = [&](Index row, Index first, Index last) {
    const Index from = tile.probe.groups[first], to = tile.probe.groups[last];
    const Results results({tile.probe.part(row, first, last), block_of(tile.field, row, from, to)});
    for (const auto& [name, values] : results.cells) {
      compare(name, values, block_of(whole.cells.at(name), row, from, to), 1, tally);
    }
    return results;
  };
  const auto add = [](Tensors& sums, const Tensors& terms) {
    for (auto& [name, sum] : sums) {
      std::ranges::transform(sum.values, terms.at(name).values, sum.values.begin(), std::plus());
    }
  };
  for (Index cut = 1; cut < probe.group_count(); ++cut) {
    Tensors sums = part(0, 0, cut).row_sums;
    add(sums, part(0, cut, probe.group_count()).row_sums);
    for (const auto& [name, sum] : sums) compare(name, sum, whole.row_sums.at(name), 8, tally);
  }

  Results rest = part(1, 0, probe.group_count());
  for (const auto& [name, sum] : rest.row_sums) {
    compare(name, sum, block_of(whole.row_sums.at(name), 1, 0, 1), 8, tally);
  }
  Case top{probe, Tensor(1, field.columns)};
  std::ranges::copy(field.row(0), top.field.values.begin());
  add(rest.parameter_sums, Results(top).parameter_sums);
  for (const auto& [name, sum] : rest.parameter_sums) {
    compare(name, sum, whole.parameter_sums.at(name), 8, tally);
  }
}

}  // namespace dbn::conformance
