#pragma once

#include <vector>

#include <dbn/base/index.hpp>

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

}  // namespace dbn::columns
