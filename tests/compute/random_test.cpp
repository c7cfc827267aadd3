#include <numeric>

#include <dbn/compute/tile_math.hpp>
#include <dbn/compute/tiling.hpp>

#include "support/tensors.hpp"

namespace dbn::test {
namespace {

constexpr Index side = 500;
constexpr double draws = side * side;

Tensor uniforms(RandomKey key, bool whole_rows = false) {
  return gather_tiles(Tiling::batch(side, side, whole_rows),
                      [&](const Tile& tile) { key.uniform(tile); });
}

// Of pairs (a[i], b[i + lag]) in 16 x 16 cells. It has mean 255 and deviation 22.6.
double chi_square(const Tensor& a, const Tensor& b, std::size_t lag) {
  std::vector<double> cells(256);
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    const float other = b.values[(i + lag) % b.values.size()];
    ++cells[static_cast<std::size_t>(a.values[i] * 16) * 16 + static_cast<std::size_t>(other * 16)];
  }
  double sum = 0;
  for (const double count : cells) sum += std::pow(count - draws / 256, 2) / (draws / 256);
  return sum;
}

}  // namespace

TEST_CASE("a random number depends on its key and place, not on the tiles") {
  CHECK(uniforms(RandomKey(1)) == uniforms(RandomKey(1), true));
}

TEST_CASE("uniform numbers are independent across columns, rows, keys and seeds") {
  const RandomKey key(7);
  const Tensor values = uniforms(key / 1);
  CHECK(std::ranges::min(values.values) > 0);
  CHECK(std::ranges::max(values.values) < 1);
  for (const std::size_t lag : {1, 2, 16, 64, 500, 501})
    CHECK(chi_square(values, values, lag) < 350);
  for (const RandomKey other : {key / 2, key / 1 / 0, key / "1", RandomKey(8) / 1}) {
    CHECK(chi_square(values, uniforms(other), 0) < 350);
  }
}

TEST_CASE("normal numbers follow the normal distribution") {
  Tensor values =
      gather_tiles(Tiling::batch(side, side), [](const Tile& tile) { RandomKey(2).normal(tile); });
  for (float& value : values.values) value = 0.4999999 * std::erfc(-value / M_SQRT2);
  CHECK(chi_square(values, values, 1) < 350);
}

TEST_CASE("every order of a shuffle is equally likely") {
  std::map<std::vector<Index>, int> seen;
  for (Index round = 0; round < 24'000; ++round) {
    std::vector<Index> items{0, 1, 2, 3};
    (RandomKey(3) / round).shuffle(items);
    ++seen[items];
  }
  CHECK(seen.size() == 24);
  for (const auto& entry : seen) CHECK(std::abs(entry.second - 1000) < 130);
}

TEST_CASE("dropout drops its share and keeps the mean") {
  const Tensor values = gather_tiles(Tiling::batch(side, side), [](const Tile& tile) {
    std::fill_n(tile.data, tile.floats(), 1.0F);
    drop_out(tile, 0.2F, RandomKey(4));
  });
  CHECK(std::abs(std::ranges::count(values.values, 0.0F) / draws - 0.2) < 0.004);
  CHECK(std::abs(std::accumulate(values.values.begin(), values.values.end(), 0.0) / draws - 1) <
        0.005);
}

}  // namespace dbn::test
