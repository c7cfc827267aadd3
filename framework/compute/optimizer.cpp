#include <dbn/compute/optimizer.hpp>

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/compute/optimizer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr Index lanes = hn::MaxLanes(floats);

// rate (decay w + l1_decay sign(w))
struct Decay {
  float l2, l1;

  explicit Decay(const Step& step) : l2(step.rate * step.decay), l1(step.rate * step.l1_decay) {}

  HWY_INLINE auto of(hn::Vec<decltype(floats)> value) const {
    const auto shrink = hn::Set(floats, l2) * value;
    if (l1 == 0) return shrink;
    return shrink +
           hn::IfThenZeroElse(value == hn::Zero(floats), hn::CopySign(hn::Set(floats, l1), value));
  }
};

float sgd_step(const Step& step, const float* gradient, Index count, float* values, float* speeds) {
  const auto momentum = hn::Set(floats, step.momentum);
  const auto by_gradient = hn::Set(floats, -step.rate * step.gradient_scale);
  const Decay decay(step);
  auto largest = hn::Zero(floats);
  for (Index i = 0; i < count; i += lanes) {
    const auto value = hn::Load(floats, values + i);
    const auto push = hn::MulSub(by_gradient, hn::Load(floats, gradient + i), decay.of(value));
    const auto speed = hn::MulAdd(momentum, hn::Load(floats, speeds + i), push);
    hn::Store(speed, floats, speeds + i);
    hn::Store(value + speed, floats, values + i);
    largest = hn::Max(largest, hn::Abs(value + speed));
  }
  return hn::GetLane(hn::MaxOfLanes(floats, largest));
}

float adam_step(const Step& step, const float* gradient, Index count, float* values, float* means,
                float* squares) {
  constexpr double square_decay = 0.999;
  const double mean_weight = 1 - std::pow(step.momentum, step.number + 1);
  const double square_weight = 1 - std::pow(square_decay, step.number + 1);
  const auto scale = hn::Set(floats, step.gradient_scale);
  const auto mean_rate = hn::Set(floats, 1 - step.momentum);
  const auto square_rate = hn::Set(floats, 1 - square_decay);
  const auto floor = hn::Set(floats, 1e-16 * square_weight);
  const auto rate = hn::Set(floats, step.rate * std::sqrt(square_weight) / mean_weight);
  const Decay decay(step);
  auto largest = hn::Zero(floats);
  for (Index i = 0; i < count; i += lanes) {
    const auto g = scale * hn::Load(floats, gradient + i);
    auto mean = hn::Load(floats, means + i);
    auto square = hn::Load(floats, squares + i);
    mean = hn::MulAdd(mean_rate, g - mean, mean);
    square = hn::MulAdd(square_rate, hn::MulSub(g, g, square), square);
    hn::Store(mean, floats, means + i);
    hn::Store(square, floats, squares + i);
    // An estimate good to 3 digits only changes the step's length by as much.
    const auto direction = mean * hn::ApproximateReciprocalSqrt(square + floor);
    const auto value = hn::Load(floats, values + i);
    const auto moved = value - hn::MulAdd(rate, direction, decay.of(value));
    hn::Store(moved, floats, values + i);
    largest = hn::Max(largest, hn::Abs(moved));
  }
  return hn::GetLane(hn::MaxOfLanes(floats, largest));
}

}  // namespace
}  // namespace dbn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn {

HWY_EXPORT(sgd_step);
HWY_EXPORT(adam_step);

void Exchange::before_update(std::span<float> gradient) const {
  if (idle) std::ranges::fill(gradient, 0.0F);
  if (gradients != nullptr) gradients->sum(gradient);
}

void Exchange::after_update(std::span<float> parameters) const {
  if (values == nullptr) return;
  values->sum(parameters);
  const float share = 1.0F / values->size();
  for (float& value : parameters) value *= share;
}

float apply_step(const Step& step, const float* gradient, Index count, const Trainable& arrays) {
  if (step.optimizer == Optimizer::sgd) {
    return HWY_DYNAMIC_DISPATCH(sgd_step)(step, gradient, count, arrays[0], arrays[1]);
  }
  return HWY_DYNAMIC_DISPATCH(adam_step)(step, gradient, count, arrays[0], arrays[1], arrays[2]);
}

}  // namespace dbn
#endif
