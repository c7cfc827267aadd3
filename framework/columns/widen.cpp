#include <dbn/columns/widen.hpp>

#include <algorithm>
#include <cfloat>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/columns/widen.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::columns::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Bytes of the rows to come that are on their way from memory while one row is widened.
constexpr Index bytes_ahead = 2048;
constexpr Index line_bytes = 64;

template <class D>
HWY_INLINE hn::Vec<D> load_floats(D d, const float* from) {
  return hn::LoadU(d, from);
}

template <class D>
HWY_INLINE hn::Vec<D> load_floats(D d, const std::uint8_t* from) {
  const hn::Rebind<std::uint8_t, D> bytes;
  return hn::ConvertTo(d, hn::PromoteTo(hn::Rebind<std::int32_t, D>(), hn::LoadU(bytes, from)));
}

template <class Value>
HWY_INLINE void prefetch(const Value* from, Index count) {
  constexpr Index step = line_bytes / sizeof(Value);
  const Index reach = std::min<Index>(count, bytes_ahead / sizeof(Value));
  for (Index i = 0; i < reach; i += step) hwy::Prefetch(from + i);
  hwy::Prefetch(from + reach - 1);
}

/// `count` is at least one vector. The last vector overlaps the one before it.
template <class D, class Value>
void widen_with(D d, std::span<const RowCopy<Value>> rows, const BlockCoding& block, Index slot,
                Index count) {
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const float* centres = block.linear.centres.data() + slot;
  const float* gains = block.linear.gains.data() + slot;
  const float* offsets = block.linear.offsets.data() + slot;
  const float* means = block.means.data() + slot;
  const auto lowest = hn::Set(d, static_cast<float>(block.lowest));
  const auto highest = hn::Set(d, static_cast<float>(block.highest));

  const Index ahead = divide_up(bytes_ahead, round_up(count * sizeof(Value), line_bytes));
  for (Index r = 0; r < std::min(ahead, std::ssize(rows)); ++r) prefetch(rows[r].from, count);
  for (Index r = 0; r < std::ssize(rows); ++r) {
    if (r + ahead < std::ssize(rows)) prefetch(rows[r + ahead].from, count);
    const auto [from, to] = rows[r];
    for (Index next = 0; next < count; next += lanes) {
      const Index i = std::min(next, count - lanes);
      const auto value = load_floats(d, from + i);
      auto encoded = hn::MulAdd(hn::Sub(value, hn::LoadU(d, centres + i)), hn::LoadU(d, gains + i),
                                hn::LoadU(d, offsets + i));
      encoded = hn::Min(hn::Max(encoded, lowest), highest);
      if constexpr (std::is_same_v<Value, float>) {
        const auto finite = hn::Le(hn::Abs(value), hn::Set(d, FLT_MAX));
        encoded = hn::IfThenElse(finite, encoded, hn::LoadU(d, means + i));
      }
      hn::StoreU(encoded, d, to + i);
    }
  }
}

template <class Value>
void widen_rows(std::span<const RowCopy<Value>> rows, const BlockCoding& block, Index slot,
                Index count) {
  const hn::ScalableTag<float> d;
  if (count >= static_cast<Index>(hn::Lanes(d))) {
    widen_with(d, rows, block, slot, count);
  } else {
    widen_with(hn::CappedTag<float, 1>(), rows, block, slot, count);
  }
}

void widen_bytes(std::span<const RowCopy<std::uint8_t>> rows, const BlockCoding& block, Index slot,
                 Index count) {
  widen_rows(rows, block, slot, count);
}

void widen_floats(std::span<const RowCopy<float>> rows, const BlockCoding& block, Index slot,
                  Index count) {
  widen_rows(rows, block, slot, count);
}

bool find_outside(std::span<const float> values, float lowest, float highest) {
  const hn::ScalableTag<float> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    const auto value = hn::LoadU(d, values.data() + i);
    const auto outside =
        hn::Or(hn::Lt(value, hn::Set(d, lowest)), hn::Gt(value, hn::Set(d, highest)));
    if (!hn::AllFalse(d, outside)) return true;
  }
  for (; i < values.size(); ++i) {
    if (values[i] < lowest || values[i] > highest) return true;
  }
  return false;
}

}  // namespace
}  // namespace dbn::columns::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn::columns {

HWY_EXPORT(widen_bytes);
HWY_EXPORT(widen_floats);
HWY_EXPORT(find_outside);

void widen(std::span<const RowCopy<std::uint8_t>> rows, const BlockCoding& block, Index slot,
           Index count) {
  HWY_DYNAMIC_DISPATCH(widen_bytes)(rows, block, slot, count);
}

void widen(std::span<const RowCopy<float>> rows, const BlockCoding& block, Index slot,
           Index count) {
  HWY_DYNAMIC_DISPATCH(widen_floats)(rows, block, slot, count);
}

bool any_outside(std::span<const float> values, float lowest, float highest) {
  return HWY_DYNAMIC_DISPATCH(find_outside)(values, lowest, highest);
}

}  // namespace dbn::columns
#endif
