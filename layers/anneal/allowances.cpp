#include <dbn/layers/anneal/allowances.hpp>

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/layers/anneal/allowances.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::annealing::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

void to_allowances(float* uniform, Index count) {
  constexpr hn::ScalableTag<float> floats;
  for (Index at = 0; at < count; at += hn::MaxLanes(floats)) {
    const auto u = hn::Load(floats, uniform + at) * hn::Set(floats, 32.0F / 31);
    const auto allowance = hn::IfThenElse(u < hn::Set(floats, 1), hn::Neg(hn::Log(floats, u)),
                                          hn::Set(floats, -HUGE_VALF));
    hn::Store(allowance, floats, uniform + at);
  }
}

}  // namespace
}  // namespace dbn::annealing::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn::annealing {

HWY_EXPORT(to_allowances);

Allowances::Allowances(RandomKey key, Index spins, Index width)
    : start_{std::min(spins * width, block_spins) + 1, width} {
  key.uniform({ring_.data(), 1, size(), size()});
  HWY_DYNAMIC_DISPATCH(to_allowances)(ring_.data(), size());
}

}  // namespace dbn::annealing
#endif
