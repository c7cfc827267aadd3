#pragma once

#include <span>
#include <string>

#include <dbn/data/csv/sample.hpp>

// Tells names from data, by holding a row against those below it.
namespace dbn::csv {

using Rows = std::span<const SampleRow>;

enum class Verdict {
  header,
  likely_header,  ///< texts over texts, none of which comes again
  unclear,
  data,
};

/// What the first of `rows` is.
Verdict judge_first_row(Rows rows, std::span<const std::string> expected_names);

/// Whether the first of `rows`, which stands under a header, gives units such as "kg".
bool starts_with_units(Rows rows);

}  // namespace dbn::csv
