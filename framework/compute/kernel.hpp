#pragma once

#include <compare>
#include <string>

#include <dbn/compute/precision.hpp>

namespace dbn {

/// out[rows x columns] (+)= left[rows x depth] . panel[depth x columns], on one thread.
/// `left` and `out` are dense and row-major; `panel` is laid out as in RightMatrix.
/// int8 gives the sums of the levels' products, and cannot accumulate.
struct KernelShape {
  Precision precision = Precision::f32;
  Index rows = 0;
  Index columns = 0;  ///< 16, 32, 48 or 64
  Index depth = 0;
  bool accumulate = false;

  auto operator<=>(const KernelShape&) const = default;
};

void run_kernel(const KernelShape& shape, const void* left, const void* panel, float* out);

/// The implementation that is chosen, such as "brg_matmul:avx512_core_bf16".
std::string kernel_name(const KernelShape& shape);

}  // namespace dbn
