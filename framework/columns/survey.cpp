#include <dbn/columns/survey.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>

#include <dbn/compute/threads.hpp>

namespace dbn::columns {
namespace {

constexpr Index strip_width = 32;
constexpr Index cells_in_band = 1 << 19;
constexpr Index most_band_rows = 1 << 15;  // their squared bytes sum within 32 bits
constexpr Index cells_in_sample = 1 << 22;
constexpr double largest_number = 1e140;  // sums of squares stay finite

struct Patch {
  Index first_row;
  Index end_row;
  Index first_slot;
  Index slots;
};

/// Goes down the parts a band of rows at a time, and shares out each band by strips of columns.
/// So a file is read once, in order, and a column sees its rows in order on any number of threads.
void for_each_patch(std::span<const ColumnView> parts,
                    FunctionRef<void(const ColumnView&, Patch)> visit) {
  for (const ColumnView& part : parts) {
    const Index rows = part.table().rows();
    const Index band = std::clamp<Index>(cells_in_band / part.slots(), 16, most_band_rows);
    for (Index row = 0; row < rows; row += band) {
      parallel_ranges(divide_up(part.slots(), strip_width), [&](Index begin, Index end) {
        for (Index slot = begin * strip_width; slot < end * strip_width; slot += strip_width) {
          visit(part, {row, std::min(row + band, rows), slot,
                       std::min(strip_width, part.slots() - slot)});
        }
      });
    }
  }
}

template <class Visit>
void for_each_cell(std::span<const ColumnView> parts, Visit visit) {
  for_each_patch(parts, [&](const ColumnView& part, Patch patch) {
    for (Index row = patch.first_row; row < patch.end_row; ++row) {
      part.for_each_cell(row, patch.first_slot, patch.slots, visit);
    }
  });
}

void add_number(NumberSummary& summary, double value) {
  if (summary.count++ == 0) summary.origin = value;
  summary.many_valued = summary.many_valued ||
                        (value != summary.lowest && value != summary.highest && summary.varies());
  summary.whole = summary.whole && value == std::trunc(value);
  summary.lowest = std::min(summary.lowest, value);
  summary.highest = std::max(summary.highest, value);
  const double distance = value - summary.origin;
  summary.sum += distance;
  summary.squares += distance * distance;
}

/// Which of a column's numbers is the n-th of its sample: one from each stretch of `step`, at a
/// place that follows the golden ratio, so that no period in the rows shows through.
Index sampled_number(Index n, Index step) {
  const std::uint64_t fraction = static_cast<std::uint32_t>(n * 0x9E3779B9U);
  return n * step + static_cast<Index>(fraction * step >> 32);
}

void survey_cells(std::span<const ColumnView> parts, std::vector<ColumnSurvey>& surveys) {
  Index rows = 0;
  for (const ColumnView& part : parts) rows += part.table().rows();
  const Index sample_size = std::clamp<Index>(cells_in_sample / std::ssize(surveys), 64, 4096);
  const Index step = divide_up(rows, sample_size);
  std::vector<Index> next_sampled(surveys.size(), 0);
  for_each_cell(parts, [&](Index slot, const Cell& cell) {
    if (std::isfinite(cell.value)) {
      NumberSummary& numbers = surveys[slot].numbers;
      const double value = std::clamp(cell.value, -largest_number, largest_number);
      if (numbers.count == next_sampled[slot]) {
        numbers.sample.push_back(value);
        next_sampled[slot] = sampled_number(std::ssize(numbers.sample), step);
      }
      add_number(numbers, value);
    } else if (cell.is_text()) {
      surveys[slot].tally.add(cell);
    }
  });
}

/// Loops of a fixed length, which the compiler turns into vector code.
void survey_byte_segment(const Table& table, Patch patch, ColumnView::Segment segment,
                         std::vector<ColumnSurvey>& surveys) {
  std::array<std::uint8_t, strip_width> bytes{}, lowest{}, highest{};
  std::array<std::uint32_t, strip_width> sums{}, squares{};
  lowest.fill(UINT8_MAX);
  for (Index row = patch.first_row; row < patch.end_row; ++row) {
    std::memcpy(bytes.data(), table.byte_row(row) + segment.column, segment.count);
    for (Index i = 0; i < strip_width; ++i) {
      lowest[i] = bytes[i] < lowest[i] ? bytes[i] : lowest[i];
      highest[i] = bytes[i] > highest[i] ? bytes[i] : highest[i];
      sums[i] += bytes[i];
      squares[i] += static_cast<std::uint16_t>(bytes[i] * bytes[i]);
    }
  }
  for (Index i = 0; i < segment.count; ++i) {
    NumberSummary& numbers = surveys[segment.slot + i].numbers;
    numbers.count += patch.end_row - patch.first_row;
    numbers.lowest = std::min<double>(numbers.lowest, lowest[i]);
    numbers.highest = std::max<double>(numbers.highest, highest[i]);
    numbers.sum += sums[i];
    numbers.squares += squares[i];
  }
}

void survey_bytes(std::span<const ColumnView> parts, std::vector<ColumnSurvey>& surveys) {
  for_each_patch(parts, [&](const ColumnView& part, Patch patch) {
    part.for_each_segment(patch.first_slot, patch.slots, [&](ColumnView::Segment segment) {
      survey_byte_segment(part.table(), patch, segment, surveys);
    });
  });
  for (ColumnSurvey& survey : surveys) {
    NumberSummary& n = survey.numbers;
    // The sum of (x - lowest)(highest - x) is zero only if every x is one of the two.
    n.many_valued = (n.lowest + n.highest) * n.sum >
                    n.squares + n.lowest * n.highest * static_cast<double>(n.count);
  }
}

}  // namespace

double NumberSummary::variance() const {
  if (count == 0) return 0;
  const auto n = static_cast<double>(count);
  return std::max(squares / n - (sum / n) * (sum / n), 0.0);
}

Index NumberSummary::distinct_in_sample() const {
  std::vector<double> values = sample;
  std::sort(values.begin(), values.end());
  return std::unique(values.begin(), values.end()) - values.begin();
}

std::vector<ColumnSurvey> survey_columns(std::span<const ColumnView> parts) {
  std::vector<ColumnSurvey> surveys(parts.front().slots());
  const auto holds_bytes = [](const ColumnView& part) {
    return part.table().layout() == Table::Layout::bytes;
  };
  if (std::ranges::all_of(parts, holds_bytes)) {
    survey_bytes(parts, surveys);
  } else {
    survey_cells(parts, surveys);
  }
  return surveys;
}

void tally_numbers(std::span<const ColumnView> parts, std::span<Tally* const> tallies) {
  for_each_cell(parts, [&](Index slot, const Cell& cell) {
    if (std::isfinite(cell.value)) tallies[slot]->add(cell);
  });
}

}  // namespace dbn::columns
