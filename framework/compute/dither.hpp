#pragma once

#include <cstdint>

#include <dbn/compute/random.hpp>

namespace dbn {

/// How int8 rounds: the value at (r, c) goes to the level  floor(exact + at(r, c) % 256 / 256).
/// By default that is the nearest. Learning draws the offsets, so that a mean of 0.001, or a step
/// far smaller than a level, counts in full on average.
struct Dither {
  std::uint32_t phase = 128;
  std::uint32_t by_row = 0;
  std::uint32_t by_column = 0;

  /// Steps near 256 times an irrational number spread the offsets of any run evenly.
  static constexpr Dither from_phase(std::uint32_t phase) { return {phase % 256, 159, 107}; }
  static constexpr Dither drawn(RandomKey key) {
    return from_phase(from_phase(key.bits()).at(key.first_row(), 0));
  }

  constexpr std::uint32_t at(Index row, Index column) const {
    return phase + by_row * row + by_column * column;
  }
};

}  // namespace dbn
