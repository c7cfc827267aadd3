#pragma once

#include <dbn/compute/kernel.hpp>

namespace dbn {

/// An int8 product for x86 CPUs with AVX2 and no AVX-512, where oneDNN has none that reads packed
/// panels. Their instruction adds two products in 16 bits, so the left levels must stay below 128.
void run_avx2_kernel(const KernelShape& shape, const void* left, const void* panel, float* out);

}  // namespace dbn
