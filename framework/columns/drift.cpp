#include <dbn/columns/drift.hpp>

#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn::columns {
namespace {

constexpr Index cells_for_drift = 1 << 16;
constexpr Index fewest_for_mean = 16;
constexpr Index fewest_pixels = 16;

/// One column's sampled numbers, encoded but not clamped.
struct Sampled {
  Index count = 0;
  Index far_outside = 0;
  double sum = 0;  ///< of the clamped values
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;

  /// The mean is three deviations off; or it is one off, and the values have shrunk to a point.
  bool has_moved(double mean, double deviation) const {
    if (count < fewest_for_mean) return false;
    const double shift = std::abs(sum / static_cast<double>(count) - mean) / deviation;
    return shift > 3 || (shift > 1 && lowest < highest && highest - lowest < 0.1 * deviation);
  }
};

void check_image(const BlockCoding& coding, const ColumnView& view, std::span<const Index> rows) {
  const auto pixel = std::ranges::find(coding.columns, nullptr, &ColumnCoding::category);
  if (pixel == coding.columns.end()) return;
  double highest = 0;
  Index fractions = 0;
  Index bright = 0;
  Index lit = 0;
  for (const Index row : rows) {
    view.for_each_cell(row, 0, view.slots(), [&](Index slot, const Cell& cell) {
      if (!(cell.value > 0) || coding.columns[slot].category) return;
      highest = std::max(highest, cell.value);
      fractions += cell.value < 1 ? 1 : 0;
      bright += cell.value >= 16 && cell.value <= 255 ? 1 : 0;
      ++lit;
    });
  }
  // The full value, or for standardised images the mean plus a deviation.
  const double trained = pixel->number.centre + pixel->number.scale;
  const bool too_dark = trained >= 32 && highest <= 1 && fractions > 0;
  const bool too_bright = trained < 2 && highest <= 255 && 2 * bright > std::max(lit, Index{4});
  if (!too_dark && !too_bright) return;
  throw InputError(fmt::format(
      "{} holds values from 0 to {:g}, but the model learned from {}; {} them by 255",
      view.table().source(), highest, too_dark ? "whole numbers such as 0 to 255" : "0 to 1",
      too_dark ? "multiply" : "divide"));
}

/// The slots of a dense, scaled block that are on another scale.
std::vector<Index> drifted_slots(const BlockCoding& coding, const Domain& domain,
                                 const ColumnView& view, std::span<const Index> rows) {
  const bool bounded = domain.kind == Domain::Kind::bounded;
  const double deviation = bounded ? (coding.highest - coding.lowest) / 3 : 1;
  std::vector<Sampled> columns(view.slots());
  for (const Index row : rows) {
    view.for_each_cell(row, 0, view.slots(), [&](Index slot, const Cell& cell) {
      if (!std::isfinite(cell.value) || coding.columns[slot].category) return;
      const double encoded = coding.columns[slot].number.encode(cell.value);
      const double clamped = std::clamp(encoded, coding.lowest, coding.highest);
      Sampled& column = columns[slot];
      ++column.count;
      column.far_outside += std::abs(encoded - clamped) > deviation ? 1 : 0;
      column.sum += clamped;
      column.lowest = std::min(column.lowest, encoded);
      column.highest = std::max(column.highest, encoded);
    });
  }
  // Images of one kind may well share a pixel that is rare in the others.
  const bool own_scales = coding.method != BlockCoding::Method::shared;
  std::vector<Index> slots;
  for (Index slot = 0; slot < view.slots(); ++slot) {
    const Sampled& column = columns[slot];
    if (5 * column.far_outside > column.count ||
        (own_scales && column.has_moved(coding.means[coding.starts[slot]], deviation))) {
      slots.push_back(slot);
    }
  }
  return slots;
}

}  // namespace

void check_scales(const InputCoding& inputs, std::span<const ColumnView> views,
                  Observer& observer) {
  std::vector<std::string> names;
  for (std::size_t b = 0; b < views.size(); ++b) {
    const BlockCoding& coding = inputs.codings[b];
    if (inputs.blocks[b].sparse || coding.method == BlockCoding::Method::none) continue;
    const ColumnView& view = views[b];
    const std::vector<Index> rows = spread_rows(
        view.table(), std::clamp<Index>(cells_for_drift / view.slots(), fewest_for_mean, 127));
    if (coding.method == BlockCoding::Method::shared && view.slots() >= fewest_pixels) {
      check_image(coding, view, rows);
    }
    const std::vector<Index> slots = drifted_slots(coding, inputs.blocks[b].domain, view, rows);
    if (slots.empty()) continue;
    const std::vector<Index> sources = coding.sources.expand();
    for (const Index slot : slots) names.push_back(inputs.heading.name(sources[slot]));
  }
  if (names.empty()) return;
  observer.warn(
      fmt::format("{}: the values of {} lie far from those of training, so results may be wrong; "
                  "check their units, percent signs and decimal marks",
                  views.front().table().source(), list_quoted(names)));
}

}  // namespace dbn::columns
