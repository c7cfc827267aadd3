#include <dbn/compute/random.hpp>

#include <numbers>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/compute/random.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr hn::RebindToUnsigned<decltype(floats)> words;
constexpr Index lanes = hn::MaxLanes(floats);

// A Weyl sequence over the columns, hashed by two keyed multiply-xorshift rounds.
HWY_INLINE auto uniform_lanes(std::uint64_t row_key, Index column) {
  constexpr std::uint32_t golden = 0x9E3779B9;
  const auto start = static_cast<std::uint32_t>(row_key + column * golden);
  auto x = hn::Iota(words, 0) * hn::Set(words, golden) + hn::Set(words, start);
  x = (x ^ hn::ShiftRight<16>(x)) * hn::Set(words, 0x21F0AAAD);
  x = x ^ hn::Set(words, static_cast<std::uint32_t>(row_key >> 32));
  x = (x ^ hn::ShiftRight<15>(x)) * hn::Set(words, 0x735A2D97);
  // The top 23 bits as a float in [1, 2), moved to the middle of its interval in (0, 1).
  const auto one_to_two = hn::BitCast(floats, hn::ShiftRight<9>(x) | hn::Set(words, 0x3F800000));
  return one_to_two - hn::Set(floats, 1 - 0x1p-24F);
}

void fill_uniform(RandomKey key, Tile tile) {
  for (Index r = 0; r < tile.rows; ++r) {
    const std::uint64_t row_key = key.row_bits(tile.first_row + r);
    for (Index c = 0; c < tile.columns; c += lanes) {
      hn::Store(uniform_lanes(row_key, tile.first_column + c), floats, tile.row(r) + c);
    }
  }
}

// Box-Muller, one number from each pair, so that it depends on its own place alone.
void fill_normal(RandomKey key, Tile tile) {
  for (Index r = 0; r < tile.rows; ++r) {
    const std::uint64_t radius_key = key.row_bits(tile.first_row + r);
    const std::uint64_t angle_key = RandomKey(radius_key).bits();
    for (Index c = 0; c < tile.columns; c += lanes) {
      const auto u = uniform_lanes(radius_key, tile.first_column + c);
      const auto v = uniform_lanes(angle_key, tile.first_column + c);
      const auto radius = hn::Sqrt(hn::Set(floats, -2) * hn::Log(floats, u));
      const auto angle = (v - hn::Set(floats, 0.5F)) * hn::Set(floats, std::numbers::pi_v<float>);
      hn::Store(radius * hn::Sin(floats, angle), floats, tile.row(r) + c);
    }
  }
}

}  // namespace dbn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn {

HWY_EXPORT(fill_uniform);
HWY_EXPORT(fill_normal);

void RandomKey::uniform(const Tile& tile) const { HWY_DYNAMIC_DISPATCH(fill_uniform)(*this, tile); }

void RandomKey::normal(const Tile& tile) const { HWY_DYNAMIC_DISPATCH(fill_normal)(*this, tile); }

// Fisher-Yates. std::shuffle would give another order with each standard library.
void RandomKey::shuffle(std::span<Index> items) const {
  for (std::size_t left = items.size(); left > 1; --left) {
    std::swap(items[left - 1], items[mix(bits_ + left) % left]);
  }
}

}  // namespace dbn
#endif
