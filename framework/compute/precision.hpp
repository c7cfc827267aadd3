#pragma once

#include <dbn/base/index.hpp>

namespace dbn {

/// The type of a product's operands. Sums, and everything else, are f32.
enum class Precision { f32, bf16 };

/// How many operands share a 32-bit word.
constexpr Index values_per_word(Precision precision) {
  return precision == Precision::bf16 ? 2 : 1;
}

constexpr const char* precision_name(Precision precision) {
  return precision == Precision::bf16 ? "bf16" : "f32";
}

/// Whether this CPU multiplies in `precision` natively.
bool is_native(Precision precision);

}  // namespace dbn
