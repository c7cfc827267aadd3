#pragma once

#include <string>
#include <vector>

#include <dbn/data/table.hpp>

namespace dbn::columns {

/// What a table calls its columns.
struct Heading {
  Index columns = 0;
  std::vector<std::string> names;  ///< empty without a header
  Index first_number = 1;          ///< without a header: 0 if the names start at x0
  bool sparse = false;

  static Heading of(const Table& table);
  std::string name(Index column) const;
  std::vector<std::string> names_of(const std::vector<Index>& chosen) const;
};

}  // namespace dbn::columns
