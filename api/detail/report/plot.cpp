#include <dbn/detail/report/plot.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace dbn::page {
namespace {

// So that differences are finite too.
bool is_finite(double value) { return std::abs(value) < 1e300; }
bool is_finite(Point point) { return is_finite(point.x) && is_finite(point.y); }

void fit_axis(Plot::Axis& axis, std::span<const Point> points, double Point::* side) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const Point& point : points) {
    if (!is_finite(point)) continue;
    low = std::min(low, point.*side);
    high = std::max(high, point.*side);
  }
  if (low > high) low = high = 0;
  const double size = std::max(std::abs(low), std::abs(high));
  const double room = high - low > 1e-9 * size ? 0.04 * (high - low) : size > 0 ? size / 2 : 1;
  axis.low = low == 0 && axis.whole ? 0 : low - room;
  axis.high = high + room;
}

struct Tick {
  double value;
  std::string text;
};

// Two to six multiples of 1, 2 or 5 times a power of ten.
std::vector<Tick> ticks_of(const Plot::Axis& axis) {
  if (!axis.ticks) return {};
  const double least = std::max((axis.high - axis.low) / 5.5, axis.whole ? 1.0 : 0.0);
  const double power = std::pow(10, std::floor(std::log10(least)));
  constexpr std::array multiples{1, 2, 5, 10, 20};
  const double step = power * *std::ranges::lower_bound(multiples, least / power);
  std::vector<Tick> ticks;
  for (Index k = std::ceil(axis.low / step); k * step <= axis.high; ++k) {
    const double value = k * step;
    const auto [unit, suffix] = step >= 1e6   ? std::pair(1e6, "M")
                                : step >= 1e3 ? std::pair(1e3, "k")
                                              : std::pair(1.0, "");
    ticks.push_back({value, k == 0 ? "0"
                                   : fmt::format("{}{:.10g}{}", k < 0 ? "−" : "",
                                                 std::abs(value) / unit, suffix)});
  }
  return ticks;
}

}  // namespace

Plot::Plot(std::span<const Point> extent, Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)) {
  fit_axis(x_, extent, &Point::x);
  fit_axis(y_, extent, &Point::y);
}

Point Plot::place(Point point) const {
  return {100 * (point.x - x_.low) / (x_.high - x_.low),
          100 * (y_.high - point.y) / (y_.high - y_.low)};
}

void Plot::curve(std::span<const Point> points, const std::string& colour) {
  Html path;
  for (const Point& point : points) {
    if (is_finite(point)) path += markup("{},{} ", place(point).x, place(point).y);
  }
  marks_ += markup("<polyline class='curve {}' points='{}'/>", colour, path);
}

void Plot::dots(std::span<const Point> points, const std::string& colour, double diameter) {
  Html path;
  for (const Point& point : points) {
    if (is_finite(point)) path += markup("M{} {}h.01", place(point).x, place(point).y);
  }
  marks_ +=
      markup("<path class='dots {}' style='stroke-width:{}' d='{}'/>", colour, diameter, path);
}

void Plot::guide(Point from, Point to) {
  marks_ += markup("<path class='guide' d='M{} {}L{} {}'/>", place(from).x, place(from).y,
                   place(to).x, place(to).y);
}

void Plot::bar(double left, double right, double height, const std::string& colour) {
  const Point from = place({left, 0}), to = place({right, height});
  marks_ += markup("<path class='bars {}' d='M{} {}V{}H{}V{}'/>", colour, from.x + 0.15, from.y,
                   std::min(to.y, from.y - 0.8), to.x - 0.15, from.y);
}

void Plot::tag(Point at, const std::string& text) {
  const auto [x, y] = place(at);
  const char* const anchor = text.size() < 4 || std::abs(x - 50) < 35 ? "middle"
                             : x < 50                                 ? "start"
                                                                      : "end";
  tags_ += markup("<text class='tag' x='{}%' y='{}%' dy='-.3em' text-anchor='{}'>{}</text>", x, y,
                  anchor, text);
}

Html Plot::svg(const std::string& description, const char* style) const {
  Html grid, texts;
  std::size_t widest = 0;
  for (const Tick& tick : ticks_of(y_)) {
    const double y = place({0, tick.value}).y;
    grid += markup("M0 {}H100", y);
    texts += markup("<text x='-6' y='{}%' dy='.35em' text-anchor='end'>{}</text>", y, tick.text);
    widest = std::max(widest, tick.text.size());
  }
  for (const Tick& tick : ticks_of(x_)) {
    const double x = place({tick.value, 0}).x;
    grid += markup("M{} 0V100", x);
    texts +=
        markup("<text x='{}%' y='100%' dy='1.3em' text-anchor='middle'>{}</text>", x, tick.text);
  }
  const Index margin = 8 + 7 * widest;
  texts += markup("<text x='-{}' dy='-.9em'>{}</text>", margin, y_.title);
  texts += markup("<text x='100%' y='100%' dy='2.6em' text-anchor='end'>{}</text>", x_.title);
  return markup(
      "<div class='{}' style='padding-left:{}px'><svg role='img' aria-label='{}'>"
      "<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path class='grid' d='{}'/>{}</svg>"
      "{}{}</svg></div>\n",
      style, margin, description, grid, marks_, texts, tags_);
}

Html histogram(std::span<const double> values, const std::string& of, const std::string& counted,
               const std::string& colour) {
  constexpr Index bins = 36;
  std::vector<double> kept;
  std::ranges::copy_if(values, std::back_inserter(kept), [](double v) { return is_finite(v); });
  if (kept.empty()) return {};
  std::ranges::sort(kept);
  const double low = kept.front(), bulk = kept[kept.size() * 98 / 100] - low;
  const std::size_t far =
      bulk > 0 ? std::erase_if(kept, [&](double v) { return v > low + 3 * bulk; }) : 0;
  const double step = (kept.back() > low ? kept.back() - low : 1) / bins;
  std::array<double, bins> counts{};
  for (const double value : kept) ++counts[std::min<Index>((value - low) / step, bins - 1)];
  const std::array extent{Point{low, 0}, Point{low + bins * step, std::ranges::max(counts)}};
  Plot plot(extent, {far == 0 ? of : fmt::format("{}; {} beyond", of, grouped(far))},
            {counted, true});
  for (Index bin = 0; bin < bins; ++bin) {
    if (counts[bin] > 0) plot.bar(low + bin * step, low + (bin + 1) * step, counts[bin], colour);
  }
  return plot.svg(fmt::format("A histogram of {} by {}", counted, of));
}

}  // namespace dbn::page
