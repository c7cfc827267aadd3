// Optional helpers for unit plugins written with Highway: loops over a tile, and the exponential
// and logarithm. <hwy/foreach_target.h> reads this file once for each instruction set, so its guard
// toggles. plugins/bernoulli shows its use.
#if defined(DBN_UNITS_PLUGIN_SIMD) == defined(HWY_TARGET_TOGGLE)
#ifdef DBN_UNITS_PLUGIN_SIMD
#undef DBN_UNITS_PLUGIN_SIMD
#else
#define DBN_UNITS_PLUGIN_SIMD
#endif

#include <dbn/units/plugin.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

/// Exports the `dbn::plugin::HWY_NAMESPACE::unit` that suits the CPU. Goes under `#if HWY_ONCE`.
#define DBN_EXPORT_UNIT(unit)                                         \
  namespace dbn::plugin {                                             \
  HWY_EXPORT(unit);                                                   \
  const dbn_unit* dispatch() { return HWY_DYNAMIC_DISPATCH(unit)(); } \
  }                                                                   \
  const dbn_unit* dbn_unit_plugin() { return dbn::plugin::dispatch(); }

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Index = ptrdiff_t;
inline constexpr hn::ScalableTag<float> floats;
inline constexpr hn::RebindToSigned<decltype(floats)> ints;
inline constexpr Index lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;
using Mask = hn::Mask<decltype(floats)>;

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(Floats values, float* to) { hn::StoreU(values, floats, to); }
/// The lanes below `count`, which may be any number.
HWY_INLINE Mask lanes_below(Index count) {
  return hn::FirstN(floats, std::clamp<Index>(count, 0, lanes));
}

/// Adds vectors in double precision.
class Sum {
 public:
  HWY_INLINE Sum() : total_(hn::Zero(doubles)) {}

  HWY_INLINE void add(Floats terms) {
    float spilled[lanes];
    store(terms, spilled);
    for (Index at = 0; at < lanes; at += hn::MaxLanes(doubles)) {
      total_ = total_ + hn::PromoteTo(doubles, hn::LoadU(narrow, spilled + at));
    }
  }
  HWY_INLINE double value() const { return hn::GetLane(hn::SumOfLanes(doubles, total_)); }

 private:
  static constexpr hn::ScalableTag<double> doubles{};
  static constexpr hn::Rebind<float, decltype(doubles)> narrow{};
  hn::Vec<decltype(doubles)> total_;
};

// Loops. Each input is an array of the tile's shape, a PerColumn or a constant.

/// One row that holds for every row of the tile, such as a parameter.
struct PerColumn {
  const float* values;
};

HWY_INLINE Floats fetch(const float* array, Index row_start, Index column) {
  return load(array + row_start + column);
}
HWY_INLINE Floats fetch(PerColumn row, Index, Index column) { return load(row.values + column); }
HWY_INLINE Floats fetch(float constant, Index, Index) { return all(constant); }

/// out = formula(inputs...). `out` may be one of the inputs.
template <auto formula, class... Input>
HWY_INLINE void map(const dbn_tile* tile, float* out, Input... inputs) {
  const Index columns = tile->columns, stride = tile->stride, end = tile->rows * stride;
  for (Index row_start = 0; row_start < end; row_start += stride) {
    for (Index c = 0; c < columns; c += lanes) {
      store(formula(fetch(inputs, row_start, c)...), out + row_start + c);
    }
  }
}

/// totals[row] += the sum of formula(inputs...) over the row.
template <auto formula, class... Input>
HWY_INLINE void sum_rows(const dbn_tile* tile, double* totals, Input... inputs) {
  for (Index r = 0; r < tile->rows; ++r) {
    Sum sum;
    for (Index c = 0; c < tile->columns; c += lanes) {
      const Floats terms = formula(fetch(inputs, r * tile->stride, c)...);
      sum.add(IfThenElseZero(lanes_below(tile->columns - c), terms));
    }
    totals[r] += sum.value();
  }
}

/// totals[column] += scale * the sum of formula(inputs...) over the column.
template <auto formula, class... Input>
HWY_INLINE void sum_columns(const dbn_tile* tile, float scale, float* totals, Input... inputs) {
  for (Index c = 0; c < tile->columns; c += lanes) {
    Floats sum = all(0);
    for (Index r = 0; r < tile->rows; ++r) {
      sum = sum + formula(fetch(inputs, r * tile->stride, c)...);
    }
    store(MulAdd(all(scale), sum, load(totals + c)), totals + c);
  }
}

// Functions. Their polynomials are minimax fits; NaN gives NaN.

/// c0 + c1 x + c2 x^2 + ...
template <class... Higher>
HWY_INLINE Floats polynomial(Floats x, float c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return all(c0);
  } else {
    return MulAdd(polynomial(x, higher...), x, all(c0));
  }
}

/// e^-x counts as 0 past this, far from the denormal numbers, which are slow.
inline constexpr float exp_limit = 60;

/// e^(sign x) + addend for |x| < 87, with a relative error of 2e-7.
template <int sign>
HWY_INLINE Floats exp_plus(Floats x, Floats addend) {
  // 2^t = 2^n 2^f. Adding `rounder` rounds t to n, and leaves the exponent of 2^n in the low bits.
  const Floats log2_e = all(sign * 1.44269504F), rounder = all(0x1.8p23F + 127);
  const Floats rounded = MulAdd(x, log2_e, rounder);
  const Floats f = MulAdd(x, log2_e, rounder - rounded);
  const Floats power = BitCast(floats, hn::ShiftLeft<23>(BitCast(ints, rounded)));
  return MulAdd(
      polynomial(f, 1, 0.693147004F, 0.240222424F, 0.0555073395F, 0.00967153255F, 0.0013264732F),
      power, addend);
}

/// e^x for x < 87.
HWY_INLINE Floats exp(Floats x) {
  return IfThenZeroElse(x < all(-exp_limit), exp_plus<1>(x, all(0)));
}

/// 1 / (1 + e^-x)
HWY_INLINE Floats sigmoid(Floats x) {
  const Floats inside = all(1) / exp_plus<-1>(x, all(1));
  return IfThenZeroElse(x < all(-exp_limit), IfThenElse(x > all(exp_limit), all(1), inside));
}

/// log(1 + x) for -1/2 <= x <= 1, as 2 artanh(x / (2 + x)).
HWY_INLINE Floats log1p(Floats x) {
  const Floats z = x / (all(2) + x);
  return z * polynomial(z * z, 2, 0.666664183F, 0.400215358F, 0.280016482F, 0.280128568F);
}

/// log x for normal, positive x.
HWY_INLINE Floats log(Floats x) {
  // x = 2^n m with m in [3/4, 3/2). 0 x brings back a NaN, which the bit operations lose.
  const Ints bits = BitCast(ints, x);
  const Ints n = hn::ShiftRight<23>(bits - BitCast(ints, all(0.75F)));
  const Floats m = BitCast(floats, bits - hn::ShiftLeft<23>(n));
  return MulAdd(ConvertTo(floats, n), all(0.693147181F), log1p(MulAdd(x, all(0), m) - all(1)));
}

/// max(0, x)
HWY_INLINE Floats rectify(Floats x) { return IfThenZeroElse(x < all(0), x); }

/// log(1 + e^x)
HWY_INLINE Floats softplus(Floats x) { return rectify(x) + log1p(exp(Neg(Abs(x)))); }

// Pieces that several units share.

/// log(p / (1 - p)), held within +-6.9 so that a constant column starts with a finite bias.
HWY_INLINE Floats log_odds(Floats probability) {
  const Floats p = Min(Max(probability, all(0.001F)), all(0.999F));
  return log(p / (all(1) - p));
}

/// The `energy` of a unit with U(s) = 0.
inline void zero_energy(const dbn_tile*, const float*, double*) {}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
