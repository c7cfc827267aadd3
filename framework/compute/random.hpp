#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <dbn/compute/tile.hpp>

namespace dbn {

/// A counter-based random stream. A number depends on the key and on its (row, column) alone, never
/// on what was drawn before, so any thread may draw any part. `key / "dropout" / update` derives an
/// independent stream.
class RandomKey {
 public:
  explicit constexpr RandomKey(std::uint64_t seed) : bits_(mix(seed)) {}

  constexpr RandomKey operator/(Index number) const {
    return RandomKey(bits_ ^ mix(~static_cast<std::uint64_t>(number))).from_row(first_row_);
  }
  constexpr RandomKey operator/(std::string_view purpose) const {
    RandomKey key = *this / -std::ssize(purpose);
    for (const char letter : purpose) key = key / static_cast<unsigned char>(letter);
    return key;
  }

  /// The same stream, and those derived from it, with row `row` as their row 0.
  constexpr RandomKey from_row(Index row) const {
    RandomKey key = *this;
    key.first_row_ = row;
    return key;
  }

  constexpr std::uint64_t bits() const { return bits_; }
  constexpr Index first_row() const { return first_row_; }
  constexpr std::uint64_t row_bits(Index row) const { return mix(bits_ + first_row_ + row); }

  /// Fills a tile with its block of the stream, uniform in (0, 1).
  void uniform(const Tile& tile) const;
  /// Fills a tile with its block of the stream, standard normal.
  void normal(const Tile& tile) const;
  void shuffle(std::span<Index> items) const;

 private:
  // SplitMix64 (Steele, Lea and Flood, 2014).
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x += 0x9E3779B97F4A7C15U;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
  }

  std::uint64_t bits_;
  Index first_row_ = 0;
};

}  // namespace dbn
