#include <dbn/detail/report/embedding.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <dbn/compute/buffer.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/compute/tile_math.hpp>
#include <dbn/compute/tiling.hpp>
#include <dbn/detail/statistics.hpp>

namespace dbn::page {
namespace {

constexpr Index neighbour_count = 12;
constexpr Index abreast = 8;  // sums that the compiler can keep in one vector

std::vector<std::vector<Index>> nearest_rows(const Tensor& rows) {
  const Index stride = round_up(rows.columns, line_floats);
  Buffer values(rows.rows * stride);
  read_block(rows, {values.data(), rows.rows, rows.columns, stride});
  const auto row = [&](Index r) { return Tile{&values[r * stride], 1, rows.columns, stride}; };
  std::vector<std::vector<Index>> nearest(rows.rows);
  parallel_jobs(rows.rows, [&](Index i) {
    // Counted from the next row on, so that equal rows do not all choose the same few.
    std::vector<float> closeness;
    for (Index k = 1; k < rows.rows; ++k) {
      closeness.push_back(
          std::fmax(-squared_distance(row(i), row((i + k) % rows.rows)), -HUGE_VALF));
    }
    nearest[i] = detail::highest(closeness, neighbour_count);
    for (Index& k : nearest[i]) k = (i + 1 + k) % rows.rows;
  });
  return nearest;
}

/// With q = 1 / (1 + d^2): the sums over all other places of q, and of q^2 times the way from them.
struct Repulsion {
  double total = -1;  // the place's own q
  Point push{};

  Repulsion() = default;
  Repulsion(const Buffer& xs, const Buffer& ys, Index i) {
    std::array<float, abreast> totals{}, along_x{}, along_y{};
    const float x = xs[i], y = ys[i];
    for (std::size_t first = 0; first < xs.size(); first += abreast) {
      for (Index k = 0; k < abreast; ++k) {
        const float dx = x - xs[first + k], dy = y - ys[first + k];
        const float q = 1 / (1 + dx * dx + dy * dy);
        totals[k] += q;
        along_x[k] += q * q * dx;
        along_y[k] += q * q * dy;
      }
    }
    for (Index k = 0; k < abreast; ++k) {
      total += totals[k];
      push = {push.x + along_x[k], push.y + along_y[k]};
    }
  }
};

}  // namespace

std::vector<Point> embed(const Tensor& rows, RandomKey key) {
  constexpr Index steps = 400, early_steps = 150;
  constexpr float far_away = 1e8F;  // where the padding lies
  const Index count = rows.rows, padded = round_up(count, line_floats);
  if (count < 2) return std::vector<Point>(count);
  const std::vector<std::vector<Index>> nearest = nearest_rows(rows);
  Buffer xs(padded), ys(padded);
  for (Buffer* side : {&xs, &ys}) {
    (key / (side == &xs ? "x" : "y")).normal({side->data(), 1, count, padded});
    for (Index i = 0; i < padded; ++i) (*side)[i] = i < count ? 0.01F * (*side)[i] : far_away;
  }

  std::vector<Point> speeds(count);
  std::vector<Repulsion> repulsions(count);
  for (Index step = 0; step < steps; ++step) {
    // Neighbours first pull harder, which lets clusters form and find their places.
    const double exaggeration = step < early_steps ? 6 : 1, rate = 1 / exaggeration;
    parallel_ranges(count, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) repulsions[i] = Repulsion(xs, ys, i);
    });
    double total = 0;
    for (const Repulsion& one : repulsions) total += one.total;
    for (Index i = 0; i < count; ++i) {
      const double share = rate * count / total;
      speeds[i] = {0.85 * speeds[i].x + share * repulsions[i].push.x,
                   0.85 * speeds[i].y + share * repulsions[i].push.y};
    }
    for (Index i = 0; i < count; ++i) {
      for (const Index j : nearest[i]) {
        const double dx = xs[j] - xs[i], dy = ys[j] - ys[i];
        const double pull = 0.5 / nearest[i].size() / (1 + dx * dx + dy * dy);
        speeds[i] = {speeds[i].x + pull * dx, speeds[i].y + pull * dy};
        speeds[j] = {speeds[j].x - pull * dx, speeds[j].y - pull * dy};
      }
    }
    for (Index i = 0; i < count; ++i) {
      xs[i] += speeds[i].x;
      ys[i] += speeds[i].y;
    }
  }
  std::vector<Point> places;
  for (Index i = 0; i < count; ++i) places.push_back({xs[i], ys[i]});
  return places;
}

}  // namespace dbn::page
