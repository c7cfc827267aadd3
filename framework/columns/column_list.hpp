#pragma once

#include <string>
#include <vector>

#include <dbn/data/table.hpp>

namespace dbn::columns {

/// Column numbers, kept as runs: a million neighbours take the room of one.
class ColumnList {
 public:
  struct Run {
    Index first = 0;
    Index count = 0;
  };

  void add(Index first, Index count = 1);
  Index size() const { return size_; }
  const std::vector<Run>& runs() const { return runs_; }
  std::vector<Index> expand() const;
  ColumnList sorted() const;

 private:
  std::vector<Run> runs_;
  Index size_ = 0;
};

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

/// "'a', 'b', 'c' and 7 more".
std::string list_quoted(const std::vector<std::string>& names, Index most = 5);

}  // namespace dbn::columns
