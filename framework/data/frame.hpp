#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include <dbn/data/table.hpp>

namespace dbn {

/// Texts, each stored once.
struct CodedColumn {
  std::vector<std::string> levels;
  std::vector<std::int32_t> codes;  ///< each row's level, or -1 if it is missing
  bool literal = false;             ///< levels are not trimmed, and "NA" is a level like any other
};

/// Among numbers, NaN is missing.
using FrameColumn = std::variant<std::vector<double>, CodedColumn>;

/// A table of columns, as data frames hold them. A cell means what it would in a CSV file.
/// Without `names` the table has no header. Throws InputError if the texts leave open what "1,234"
/// means.
Table frame_table(std::vector<std::string> names, std::vector<FrameColumn> columns);

}  // namespace dbn
