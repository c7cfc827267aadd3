#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <dbn/columns/column_list.hpp>
#include <dbn/columns/heading.hpp>
#include <dbn/columns/settings.hpp>

namespace dbn::columns {

/// What the user said about a column.
enum class Hint : std::uint8_t {
  none,
  named,  ///< an input lists it by its exact name
  numeric,
  categorical,
};

/// Which input takes which columns of the training table.
struct Selection {
  std::vector<ColumnList> inputs;  ///< one for each request
  std::vector<Index> ids;
  std::vector<Hint> hints;  ///< one for each column
};

/// Exact names claim their columns first, then patterns, then a request without columns.
/// `source` names the table in errors.
Selection select_columns(const Heading& heading, const std::string& source,
                         const std::vector<Index>& targets, const DataSettings& settings,
                         std::span<const InputRequest> requests);

}  // namespace dbn::columns
