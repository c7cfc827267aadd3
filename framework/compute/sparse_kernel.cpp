#include <dbn/compute/sparse_kernel.hpp>

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/compute/sparse_kernel.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr hn::RebindToUnsigned<decltype(floats)> words;
constexpr hn::RebindToSigned<decltype(floats)> integers;
constexpr Index lanes = hn::MaxLanes(floats);

template <Precision precision>
HWY_INLINE auto panel_values(const float* panel, Index stride, std::int32_t depth) {
  if constexpr (precision == Precision::f32) {
    return hn::Load(floats, panel + depth * stride);
  } else if constexpr (precision == Precision::int8) {
    const auto quads = hn::BitCast(integers, hn::Load(floats, panel + (depth >> 2) * stride));
    return hn::ConvertTo(floats, hn::ShiftRight<24>(hn::ShiftLeftSame(quads, (~depth & 3) * 8)));
  } else {
    const auto pairs = hn::BitCast(words, hn::Load(floats, panel + (depth >> 1) * stride));
    const auto upper = hn::ShiftLeftSame(pairs, (~depth & 1) * 16);
    return hn::BitCast(floats, upper & hn::Set(words, 0xFFFF0000));
  }
}

// `count` vectors of each row, from `column` on, stay in registers over the row's non-zeros.
template <Precision precision, Index count>
void sum_columns(const SparseMatrix& left, const float* panel, const Tile out, Index column,
                 bool accumulate) {
  for (Index r = 0; r < out.rows; ++r) {
    float* row = out.row(r) + column;
    hn::Vec<decltype(floats)> sums[count];
#pragma GCC unroll 4
    for (Index k = 0; k < count; ++k) {
      sums[k] = accumulate ? hn::Load(floats, row + k * lanes) : hn::Zero(floats);
    }
    for (Index at = left.starts[out.first_row + r]; at < left.starts[out.first_row + r + 1]; ++at) {
      const auto value = hn::Set(floats, left.values[at]);
#pragma GCC unroll 4
      for (Index k = 0; k < count; ++k) {
        const float* columns = panel + column + k * lanes;
        sums[k] = hn::MulAdd(value, panel_values<precision>(columns, out.stride, left.indices[at]),
                             sums[k]);
      }
    }
#pragma GCC unroll 4
    for (Index k = 0; k < count; ++k) hn::Store(sums[k], floats, row + k * lanes);
  }
}

template <Precision precision>
void sum_panel(const SparseMatrix& left, const float* panel, const Tile& out, bool accumulate) {
  Index c = 0;
  for (; c + 4 * lanes <= out.stride; c += 4 * lanes) {
    sum_columns<precision, 4>(left, panel, out, c, accumulate);
  }
  for (; c < out.stride; c += lanes) sum_columns<precision, 1>(left, panel, out, c, accumulate);
}

void sparse_product(const SparseMatrix& left, Precision precision, const float* panel,
                    const Tile& out, bool accumulate) {
  constexpr std::array kernels{sum_panel<Precision::f32>, sum_panel<Precision::bf16>,
                               sum_panel<Precision::int8>};
  kernels.at(static_cast<int>(precision))(left, panel, out, accumulate);
}

}  // namespace
}  // namespace dbn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn {

HWY_EXPORT(sparse_product);

void run_sparse_kernel(const SparseMatrix& left, Precision precision, const float* panel,
                       const Tile& out, bool accumulate) {
  HWY_DYNAMIC_DISPATCH(sparse_product)(left, precision, panel, out, accumulate);
}

}  // namespace dbn
#endif
