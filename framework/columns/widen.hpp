#pragma once

#include <cstdint>
#include <span>

#include <dbn/columns/coding.hpp>

// Vector code for arrays that are read in place.
namespace dbn::columns {

template <class Value>
struct RowCopy {
  const Value* from;
  float* to;
};

/// Encodes `count` values of each row by the block's linear codings from `slot` on. A value that
/// is not finite gives its column's mean. The result does not depend on how rows are cut up.
void widen(std::span<const RowCopy<std::uint8_t>> rows, const BlockCoding& block, Index slot,
           Index count);
void widen(std::span<const RowCopy<float>> rows, const BlockCoding& block, Index slot, Index count);

/// Whether a value lies outside [lowest, highest]. NaN does not.
bool any_outside(std::span<const float> values, float lowest, float highest);

}  // namespace dbn::columns
