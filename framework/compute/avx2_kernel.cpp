#include <dbn/compute/avx2_kernel.hpp>

#include <algorithm>
#include <array>

#include <dbn/base/error.hpp>

#if defined(__x86_64__)
#include <immintrin.h>

namespace dbn {
namespace {

// `rows` x 16 sums, which stay in registers.
template <Index rows>
[[gnu::target("avx2")]] void multiply_block(const KernelShape& shape, const float* left,
                                            const float* panel, float* out) {
  const Index words = shape.depth / 4;
  const __m256i ones = _mm256_set1_epi16(1);
  __m256i sums[rows][2] = {};
  for (Index word = 0; word < words; ++word, panel += shape.columns) {
    const __m256i right[2] = {_mm256_castps_si256(_mm256_loadu_ps(panel)),
                              _mm256_castps_si256(_mm256_loadu_ps(panel + 8))};
#pragma GCC unroll 4
    for (Index r = 0; r < rows; ++r) {
      const __m256i quad = _mm256_castps_si256(_mm256_broadcast_ss(left + r * words + word));
#pragma GCC unroll 2
      for (Index half = 0; half < 2; ++half) {
        const __m256i pairs = _mm256_maddubs_epi16(quad, right[half]);
        sums[r][half] = _mm256_add_epi32(sums[r][half], _mm256_madd_epi16(pairs, ones));
      }
    }
  }
#pragma GCC unroll 8
  for (Index at = 0; at < 2 * rows; ++at) {
    _mm256_storeu_ps(out + at / 2 * shape.columns + at % 2 * 8,
                     _mm256_cvtepi32_ps(sums[at / 2][at % 2]));
  }
}

}  // namespace

void run_avx2_kernel(const KernelShape& shape, const void* left, const void* panel, float* out) {
  constexpr std::array blocks{multiply_block<1>, multiply_block<2>, multiply_block<3>,
                              multiply_block<4>};
  for (Index c = 0; c < shape.columns; c += 16) {
    for (Index r = 0; r < shape.rows; r += 4) {
      blocks[std::min<Index>(shape.rows - r, 4) - 1](
          shape, static_cast<const float*>(left) + r * shape.depth / 4,
          static_cast<const float*>(panel) + c, out + r * shape.columns + c);
    }
  }
}

}  // namespace dbn
#else
void dbn::run_avx2_kernel(const KernelShape& /*shape*/, const void* /*left*/, const void* /*panel*/,
                          float* /*out*/) {
  throw Error("this build is not for x86");
}
#endif
