#pragma once

#include <string>
#include <vector>

#include <dbn/data/bytes.hpp>
#include <dbn/data/csv/head.hpp>

namespace dbn::csv {

/// The rows under a head. A row of delimiters alone is one of missing cells if data follows it.
struct Body {
  std::vector<Record> records;
  Index empty_between = 0;  ///< empty rows above the last record
  Index empty_after = 0;
  std::vector<Index> header_lines;  ///< where the header comes again, as in joined files

  Body(std::string_view text, const Head& head);
  /// The records above which there are empty rows.
  std::vector<Index> gaps() const;
};

/// Names the columns and reads the cells, without an index column or a last row of totals.
Table make_table(const Bytes& text, const std::string& source, const Head& head,
                 std::vector<Record> records, std::optional<char> decimal, Observer& observer);

}  // namespace dbn::csv
