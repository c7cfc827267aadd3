#pragma once

#include <limits>
#include <span>
#include <vector>

#include <dbn/columns/column_view.hpp>
#include <dbn/columns/levels.hpp>

namespace dbn::columns {

/// The finite numbers of a column.
struct NumberSummary {
  Index count = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  double origin = 0;  ///< the sums are taken about it, which keeps the variance of 1e9 + noise
  double sum = 0;
  double squares = 0;
  bool whole = true;
  bool many_valued = false;    ///< more than two distinct values
  std::vector<double> sample;  ///< spread over all rows; empty for a byte array

  bool varies() const { return lowest < highest; }
  double mean() const { return count > 0 ? origin + sum / static_cast<double>(count) : 0; }
  double variance() const;
  Index distinct_in_sample() const;
};

struct ColumnSurvey {
  NumberSummary numbers;
  Tally tally;  ///< the texts, and after tally_numbers() the numbers too
};

/// One pass over the same slots of every part, in memory that does not grow with the rows.
std::vector<ColumnSurvey> survey_columns(std::span<const ColumnView> parts);

/// A second pass, which adds each slot's numbers to its tally.
void tally_numbers(std::span<const ColumnView> parts, std::span<Tally* const> tallies);

}  // namespace dbn::columns
