// s in {0, ..., n}: the sum of n Bernoulli units that share a field.
// U = -log(n choose s),  A = n log(1 + e^x),  mean = n sigmoid(x).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "binomial/binomial.cpp"
#include <hwy/foreach_target.h>

#include <dbn/units/plugin_simd.hpp>

#include "binomial/distribution.hpp"

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

constexpr int most_trials = 255;
constexpr dbn_option options[] = {
    {"trials", "the largest value, n", 4, 1, most_trials, DBN_WHOLE_NUMBER},
};

float trials(const dbn_tile* tile) { return tile->options[0]; }

HWY_INLINE Floats bias_for(Floats mean, Floats n) { return log_odds(mean / n); }
HWY_INLINE Floats mean_of(Floats x, Floats n) { return n * sigmoid(x); }
HWY_INLINE Floats log_normaliser_of(Floats x, Floats n) { return n * softplus(x); }
HWY_INLINE Floats zero() { return all(0); }

HWY_INLINE Floats add_trial(Floats successes, Floats mean, Floats uniform, Floats n) {
  return successes + IfThenElseZero(uniform * n < mean, all(1));
}

HWY_INLINE Floats times_slope(Floats gradient, Floats mean, Floats n) {
  return gradient * mean * (n - mean) / n;
}

void describe(const double* values, dbn_traits* traits) {
  traits->support = DBN_DISCRETE;
  traits->flags = DBN_MEAN_RECONSTRUCTS;
  traits->highest = values[0];
  traits->levels = static_cast<int>(values[0]) + 1;
  traits->rate_scale = 1 / (values[0] * values[0]);  // statistics grow as the square of the range
}

void start(const dbn_tile* tile, const float* mean, const float*, float* bias, float*) {
  map<bias_for>(tile, bias, mean, trials(tile));
}

void mean(const dbn_tile* tile, const float* field, float* mean) {
  map<mean_of>(tile, mean, field, trials(tile));
}

void sample(const dbn_tile* tile, const float*, const float* mean, const dbn_random* random,
            float* state) {
  map<zero>(tile, state);
  for (Index trial = 0; trial < static_cast<Index>(trials(tile)); ++trial) {
    random->uniform(random, trial, tile->scratch);
    map<add_trial>(tile, state, state, mean, tile->scratch, trials(tile));
  }
}

void mean_backward(const dbn_tile* tile, const float*, const float* mean, float* gradient, float*) {
  map<times_slope>(tile, gradient, gradient, mean, trials(tile));
}

// Samples are whole and use a table. Data may lie between the levels.
void energy(const dbn_tile* tile, const float* state, double* totals) {
  const int n = static_cast<int>(trials(tile));
  double whole[most_trials + 1] = {0};
  for (int s = 1; s <= n; ++s) whole[s] = whole[s - 1] + std::log(s / (n - s + 1.0));
  for (Index r = 0; r < tile->rows; ++r) {
    double sum = 0;
    for (Index c = 0; c < tile->columns; ++c) {
      const double s = state[r * tile->stride + c];
      const bool listed = s >= 0 && s <= n && s == static_cast<int>(s);
      sum += listed ? whole[static_cast<int>(s)] : -log_choose(n, s);
    }
    totals[r] += sum;
  }
}

void log_normaliser(const dbn_tile* tile, const float* field, double* totals) {
  sum_rows<log_normaliser_of>(tile, totals, field, trials(tile));
}

const dbn_unit* unit() {
  static constexpr dbn_unit table{
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "binomial",
      .summary = "a whole number from 0 to trials",
      .options = options,
      .option_count = std::size(options),
      .describe = describe,
      .start = start,
      .mean = mean,
      .sample = sample,
      .mean_backward = mean_backward,
      .energy = energy,
      .log_normaliser = log_normaliser,
      .onnx_mean = "chance = Sigmoid(x)  mean = Mul(trials, chance)",
  };
  return &table;
}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
DBN_EXPORT_UNIT(unit)
#endif
