// s in {-1, +1}.  U = 0,  A = log(2 cosh x),  mean = tanh x.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spin/spin.cpp"
#include <hwy/foreach_target.h>

#include <dbn/units/plugin_simd.hpp>

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

HWY_INLINE Floats tanh(Floats x) { return MulAdd(all(2), sigmoid(x + x), all(-1)); }
HWY_INLINE Floats chance_of_up(Floats mean) { return MulAdd(all(0.5F), mean, all(0.5F)); }
HWY_INLINE Floats artanh(Floats mean) { return all(0.5F) * log_odds(chance_of_up(mean)); }
HWY_INLINE Floats log_2_cosh(Floats x) { return Abs(x) + log1p(exp(all(-2) * Abs(x))); }

HWY_INLINE Floats flip(Floats mean, Floats uniform) {
  return IfThenElse(uniform < chance_of_up(mean), all(1), all(-1));
}

HWY_INLINE Floats times_slope(Floats gradient, Floats mean) {
  return gradient * NegMulAdd(mean, mean, all(1));
}

void describe(const double*, dbn_traits* traits) {
  traits->support = DBN_DISCRETE;
  traits->flags = DBN_MEAN_RECONSTRUCTS;
  traits->levels = 2;
  traits->lowest = -1;
  traits->highest = 1;
  traits->rate_scale = 0.25F;  // four times the variance of a Bernoulli unit
}

void start(const dbn_tile* tile, const float* mean, const float*, float* bias, float*) {
  map<artanh>(tile, bias, mean);
}

void mean(const dbn_tile* tile, const float* field, float* mean) { map<tanh>(tile, mean, field); }

void sample(const dbn_tile* tile, const float*, const float* mean, const dbn_random* random,
            float* state) {
  random->uniform(random, 0, tile->scratch);
  map<flip>(tile, state, mean, tile->scratch);
}

void mean_backward(const dbn_tile* tile, const float*, const float* mean, float* gradient, float*) {
  map<times_slope>(tile, gradient, gradient, mean);
}

void log_normaliser(const dbn_tile* tile, const float* field, double* totals) {
  sum_rows<log_2_cosh>(tile, totals, field);
}

const dbn_unit* unit() {
  static constexpr dbn_unit table{
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "spin",
      .summary = "-1 or +1, with a tanh mean",
      .describe = describe,
      .start = start,
      .mean = mean,
      .sample = sample,
      .mean_backward = mean_backward,
      .energy = zero_energy,
      .log_normaliser = log_normaliser,
      .onnx_mean = "mean = Tanh(x)",
  };
  return &table;
}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
DBN_EXPORT_UNIT(unit)
#endif
