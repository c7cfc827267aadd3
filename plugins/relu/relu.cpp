// s = max(0, x + noise), where the noise is normal with variance sigmoid(x) (Nair and Hinton,
// 2010). The mean is taken as max(0, x). No energy has this conditional.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "relu/relu.cpp"
#include <hwy/foreach_target.h>

#include <dbn/units/plugin_simd.hpp>

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

HWY_INLINE Floats rectify_noisy(Floats x, Floats normal) {
  return rectify(MulAdd(Sqrt(sigmoid(x)), normal, x));
}

HWY_INLINE Floats times_slope(Floats gradient, Floats mean) {
  return IfThenElseZero(mean > all(0), gradient);
}

void describe(const double*, dbn_traits* traits) {
  traits->support = DBN_CONTINUOUS;
  traits->flags = DBN_APPROXIMATE_MEAN;
  traits->highest = INFINITY;
  traits->rate_scale = 0.1F;
}

void start(const dbn_tile* tile, const float* mean, const float*, float* bias, float*) {
  map<rectify>(tile, bias, mean);
}

void mean(const dbn_tile* tile, const float* field, float* mean) {
  map<rectify>(tile, mean, field);
}

void sample(const dbn_tile* tile, const float* field, const float*, const dbn_random* random,
            float* state) {
  random->normal(random, 0, tile->scratch);
  map<rectify_noisy>(tile, state, field, tile->scratch);
}

void mean_backward(const dbn_tile* tile, const float*, const float* mean, float* gradient, float*) {
  map<times_slope>(tile, gradient, gradient, mean);
}

const dbn_unit* unit() {
  static constexpr dbn_unit table{
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "relu",
      .summary = "noisy rectified linear; fast, but has no energy",
      .describe = describe,
      .start = start,
      .mean = mean,
      .sample = sample,
      .mean_backward = mean_backward,
      .onnx_mean = "mean = Relu(x)",
  };
  return &table;
}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
DBN_EXPORT_UNIT(unit)
#endif
