// s real, with variance v = e^log_variance.
// U = s^2 / 2v,  A = (v x^2 + log(2 pi v)) / 2,  mean = v x.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gaussian/gaussian.cpp"
#include <hwy/foreach_target.h>

#include <dbn/units/plugin_simd.hpp>

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

constexpr double least_variance = 1e-12, most_variance = 1e12;

enum Option { min_variance, max_variance };
constexpr dbn_option options[] = {
    {"min_variance", "floor of the learned variance", 0.01, least_variance, most_variance},
    {"max_variance",
     "cap of the learned variance, which overrides the floor; set both alike to fix it", 1e8,
     least_variance, most_variance},
};
constexpr const char* parameters[] = {"log_variance"};

/// The nearest log variance that the options allow; NaN gives the floor.
float allowed(const dbn_tile* tile, double log_variance) {
  return std::fmin(std::fmax(log_variance, std::log(tile->options[min_variance])),
                   std::log(tile->options[max_variance]));
}

HWY_INLINE Floats product(Floats a, Floats b) { return a * b; }
HWY_INLINE Floats times_variance(Floats x, Floats log_variance) { return x * exp(log_variance); }

HWY_INLINE Floats add_noise(Floats mean, Floats normal, Floats log_variance) {
  return MulAdd(exp(all(0.5F) * log_variance), normal, mean);
}

HWY_INLINE Floats energy_of(Floats s, Floats log_variance) {
  return all(0.5F) * s * times_variance(s, Neg(log_variance));
}

HWY_INLINE Floats log_normaliser_of(Floats x, Floats log_variance) {
  constexpr float log_2_pi = 1.83787707F;
  return all(0.5F) * MulAdd(x, times_variance(x, log_variance), log_variance + all(log_2_pi));
}

void describe(const double*, dbn_traits* traits) {
  traits->support = DBN_CONTINUOUS;
  traits->lowest = -INFINITY;
  traits->highest = INFINITY;
  traits->rate_scale = 0.1F;
}

void start(const dbn_tile* tile, const float* mean, const float* variance, float* bias,
           float* log_variance) {
  for (Index c = 0; c < tile->columns; ++c) {
    log_variance[c] = allowed(tile, std::log(variance[c]));
    bias[c] = mean[c] * std::exp(-log_variance[c]);
  }
}

void mean(const dbn_tile* tile, const float* field, float* mean) {
  map<times_variance>(tile, mean, field, PerColumn{tile->parameters});
}

void sample(const dbn_tile* tile, const float*, const float* mean, const dbn_random* random,
            float* state) {
  random->normal(random, 0, tile->scratch);
  map<add_noise>(tile, state, mean, tile->scratch, PerColumn{tile->parameters});
}

// d mean / d log_variance = mean
void mean_backward(const dbn_tile* tile, const float*, const float* mean, float* gradient,
                   float* parameter_gradient) {
  sum_columns<product>(tile, 1, parameter_gradient, gradient, mean);
  map<times_variance>(tile, gradient, gradient, PerColumn{tile->parameters});
}

void energy(const dbn_tile* tile, const float* state, double* totals) {
  sum_rows<energy_of>(tile, totals, state, PerColumn{tile->parameters});
}

void log_normaliser(const dbn_tile* tile, const float* field, double* totals) {
  sum_rows<log_normaliser_of>(tile, totals, field, PerColumn{tile->parameters});
}

// dU / d log_variance = -U
void energy_gradient(const dbn_tile* tile, const float* state, float scale,
                     float* parameter_gradient) {
  sum_columns<energy_of>(tile, -scale, parameter_gradient, state, PerColumn{tile->parameters});
}

void constrain(const dbn_tile* tile, float* log_variance) {
  for (Index c = 0; c < tile->columns; ++c) log_variance[c] = allowed(tile, log_variance[c]);
}

const dbn_unit* unit() {
  static constexpr dbn_unit table{
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "gaussian",
      .summary = "any real number, with a learned variance",
      .options = options,
      .option_count = std::size(options),
      .parameters = parameters,
      .parameter_count = std::size(parameters),
      .describe = describe,
      .start = start,
      .mean = mean,
      .sample = sample,
      .mean_backward = mean_backward,
      .energy = energy,
      .log_normaliser = log_normaliser,
      .energy_gradient = energy_gradient,
      .constrain = constrain,
      .onnx_mean = "variance = Exp(log_variance)  mean = Mul(variance, x)",
  };
  return &table;
}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
DBN_EXPORT_UNIT(unit)
#endif
