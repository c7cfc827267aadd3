#pragma once

#include <cstddef>

namespace dbn {

/// Sizes, offsets and row numbers. Signed, so that differences and products need no casts.
using Index = std::ptrdiff_t;

constexpr Index divide_up(Index value, Index step) { return (value + step - 1) / step; }
constexpr Index round_up(Index value, Index step) { return divide_up(value, step) * step; }

}  // namespace dbn
