// Checks that a unit's functions all describe one distribution.
#include <algorithm>
#include <numeric>

#include <dbn/base/function_ref.hpp>
#include <dbn/units/conformance_checks.hpp>

namespace dbn::conformance {
namespace {

constexpr const char* no_energy = "the unit has no energy";

double dot(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (std::size_t at = 0; at < a.size(); ++at) sum += static_cast<double>(a[at]) * b[at];
  return sum;
}

/// The derivative of `function` by `variable`, which it reads. The error is the rounding of a
/// central difference, plus its distance from one with twice the step, which bounds the truncation.
Estimate slope(float& variable, FunctionRef<Estimate()> function) {
  constexpr float step = 1.0F / 64;
  const float centre = variable;
  const auto difference = [&](float h) {
    variable = centre + h;
    const Estimate above = function();
    variable = centre - h;
    const Estimate below = function();
    variable = centre;
    return Estimate{(above.value - below.value) / (2 * h), (above.error + below.error) / (2 * h)};
  };
  const Estimate fine = difference(step), coarse = difference(2 * step);
  return {fine.value, fine.error + std::abs(fine.value - coarse.value)};
}

/// Var[s] = d mean / dx
Estimate variance_of(Case site, Index column) {
  return slope(site.field(0, column),
               [&] { return rounded(site.probe.mean(site.field)(0, column)); });
}

double deviation_of(const Case& site, Index column) {
  return std::sqrt(std::abs(variance_of(site, column).value));
}

/// log(weight * the sum of exp(x.s - U(s)) over the rows of `states`)
Estimate log_sum(const Case& site, const Tensor& states, double weight) {
  const std::vector<double> energies = site.probe.energy(states);
  std::vector<double> logs(states.rows);
  for (Index r = 0; r < states.rows; ++r) {
    logs[r] = dot(site.field.values, states.row(r)) - energies[r];
  }
  const double top = std::ranges::max(logs);
  double sum = 0, size = 0;
  for (Index r = 0; r < states.rows; ++r) {
    const double term = std::exp(logs[r] - top);
    sum += term;
    if (term > 0) size += term * (std::abs(logs[r]) + std::abs(energies[r]));
  }
  return {top + std::log(sum * weight), noise * (1 + size / sum)};
}

Tensor all_levels(const dbn_traits& traits) {
  Tensor states(traits.levels, 1);
  for (Index k = 0; k < states.rows; ++k) {
    states(k, 0) = std::lerp(traits.lowest, traits.highest, k / (traits.levels - 1.0));
  }
  return states;
}

/// The counts of every sequence of `length` words. Of length 1, these are the one-hot states.
Tensor all_sequences(Index words, Index length) {
  Tensor states(std::lround(std::pow(words, length)), words);
  for (Index r = 0; r < states.rows; ++r) {
    for (Index digits = r, left = length; left > 0; digits /= words, --left) {
      ++states(r, digits % words);
    }
  }
  return states;
}

/// Two-point Gauss quadrature over 30 deviations each way. It never touches an end of the support.
Estimate log_integral(const Case& site, Index intervals) {
  const dbn_traits& traits = site.probe.type.traits;
  const double mean = site.probe.mean(site.field)(0, 0), reach = 30 * deviation_of(site, 0);
  const double from = std::max<double>(traits.lowest, mean - reach);
  const double width = (std::min<double>(traits.highest, mean + reach) - from) / intervals;
  Tensor nodes(2 * intervals, 1);
  for (Index k = 0; k < intervals; ++k) {
    nodes(2 * k, 0) = from + width * (k + 0.5 - 0.5 / std::sqrt(3));
    nodes(2 * k + 1, 0) = from + width * (k + 0.5 + 0.5 / std::sqrt(3));
  }
  return log_sum(site, nodes, width / 2);
}

}  // namespace

void mean_is_gradient(const Case& site, Tally& tally) {
  if (!site.probe.type.has_energy()) return tally.skip(no_energy);
  if (site.probe.type.has(DBN_APPROXIMATE_MEAN)) return tally.skip("the mean is approximate");
  const Tensor mean = site.probe.mean(site.field);
  Tensor x = site.field;
  for (Index c = 0; c < x.columns; ++c) {
    tally.at_field(x(0, c));
    tally.near("mean", mean(0, c),
               slope(x(0, c), [&] { return rounded(site.probe.log_normaliser(x)[0]); }));
  }
}

void normaliser_sums_support(const Case& site, Tally& tally) {
  const UnitType& type = site.probe.type;
  if (!type.has_energy()) return tally.skip(no_energy);
  Estimate expected;
  if (type.grouped()) {
    const Index length = std::lround(site.probe.count(0));
    if (length > 3) return;  // too many sequences to list
    expected = log_sum(site, all_sequences(site.field.columns, length), 1);
  } else if (type.traits.support == DBN_DISCRETE) {
    expected = log_sum(site, all_levels(type.traits), 1);
  } else {
    expected = log_integral(site, 1024);
    expected.error += std::abs(expected.value - log_integral(site, 512).value);
  }
  tally.at_field(site.field(0, 0));
  tally.near("log-normaliser", site.probe.log_normaliser(site.field)[0], expected);
}

// Bernstein's bound at odds of e^-18: six standard errors, and 12 jumps for rare states.
void sample_moments(const Case& site, Tally& tally) {
  constexpr Index draws = 8192;
  const UnitType& type = site.probe.type;
  const dbn_traits& traits = type.traits;
  const double jump = traits.support == DBN_DISCRETE
                          ? (traits.highest - traits.lowest) / (traits.levels - 1.0)
                          : type.grouped();
  const auto chance = [](double variance, double step) {
    return 6 * std::sqrt(std::abs(variance) / draws) + 12 * step / draws;
  };
  const Tensor mean = site.probe.mean(site.field);
  const Tensor states = site.probe.sample(repeated(site.field, draws));
  for (Index c = 0; c < states.columns; ++c) {
    double first = 0, second = 0, fourth = 0;
    for (Index r = 0; r < draws; ++r) {
      const double offset = states(r, c) - mean(0, c), square = offset * offset;
      first += offset / draws;
      second += square / draws;
      fourth += square * square / draws;
    }
    tally.at_field(site.field(0, c));
    Estimate centre = rounded(mean(0, c)), variance = variance_of(site, c);
    if (type.has(DBN_APPROXIMATE_MEAN)) {
      centre.error += std::sqrt(std::abs(second - first * first));
    } else {
      centre.error += chance(variance.value, jump);
      variance.error += chance(fourth - second * second, 2 * jump * jump);
      tally.near("variance of the samples", second, variance);
    }
    tally.near("mean of the samples", mean(0, c) + first, centre);
  }
}

void backward_is_gradient(const Case& site, Tally& tally) {
  Tensor weights(1, site.field.columns);
  for (Index c = 0; c < weights.columns; ++c) {
    weights(0, c) = std::cos(site.probe.first_column + 2 * c);
  }
  const auto [by_field, by_parameter] = site.probe.mean_backward(site.field, weights);
  Case moved = site;
  const auto loss = [&] {
    const Tensor mean = moved.probe.mean(moved.field);
    const auto add_size = [](double sum, float value) { return sum + std::abs(value); };
    const double size = std::accumulate(mean.values.begin(), mean.values.end(), 1.0, add_size);
    return Estimate{dot(weights.values, mean.values), noise * size};
  };
  for (Index c = 0; c < weights.columns; ++c) {
    tally.at_field(site.field(0, c));
    tally.near("gradient by the field", by_field(0, c), slope(moved.field(0, c), loss));
    for (Index p = 0; p < by_parameter.rows; ++p) {
      tally.near(site.probe.type.table.parameters[p], by_parameter(p, c),
                 slope(moved.probe.parameters(p, c), loss));
    }
  }
}

void energy_gradient(const Case& site, Tally& tally) {
  if (site.probe.parameters.rows == 0) return tally.skip("the unit has no parameters");
  if (!site.probe.type.has_energy()) return tally.skip(no_energy);
  constexpr float scale = -0.75F;
  const Tensor states = site.probe.sample(repeated(site.field, 3));
  const Tensor gradient = site.probe.energy_gradient(states, scale);
  UnitProbe moved = site.probe;
  const auto scaled_energy = [&] {
    Estimate total;
    for (const double energy : moved.energy(states)) {
      total = {total.value + scale * energy, total.error + rounded(energy).error};
    }
    return total;
  };
  for (Index c = 0; c < gradient.columns; ++c) {
    tally.at_field(site.field(0, c));
    for (Index p = 0; p < gradient.rows; ++p) {
      tally.near(moved.type.table.parameters[p], gradient(p, c),
                 slope(moved.parameters(p, c), scaled_energy));
    }
  }
}

// The data is the unit's own distribution. A start may be a twentieth of a deviation off.
void start_gives_mean(const Case& site, Tally& tally) {
  const Tensor mean = site.probe.mean(site.field);
  Tensor variance = mean;
  for (Index c = 0; c < mean.columns; ++c) variance(0, c) = std::abs(variance_of(site, c).value);
  UnitProbe started = site.probe;
  const auto [bias, parameters] = started.start(mean, variance);
  started.parameters = parameters;
  const Tensor reached = started.mean(bias);
  for (Index c = 0; c < mean.columns; ++c) {
    Estimate expected = rounded(mean(0, c));
    expected.error += std::sqrt(variance(0, c)) / 20;
    tally.near("mean after start", reached(0, c), expected);
  }
}

}  // namespace dbn::conformance
