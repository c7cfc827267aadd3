#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <dbn/data/csv/splitter.hpp>
#include <dbn/data/data.hpp>

namespace dbn::csv {

/// What the top of a file says about its table.
struct Head {
  char delimiter = ',';
  std::vector<std::string> names;  ///< as typed; empty without a header
  bool header_guessed = false;     ///< the names could also be a row of texts
  Index width = 0;                 ///< cells in the first row, be it names or data
  Index used_width = 0;            ///< the same without the empty ones at its end
  Position body;
};

/// Finds the delimiter and the header, and passes over comments and titles.
Head read_head(std::string_view text, const std::string& source, const ReadOptions& options,
               Observer& observer);

}  // namespace dbn::csv
