#include <dbn/columns/column_list.hpp>

#include <algorithm>

namespace dbn::columns {

void ColumnList::add(Index first, Index count) {
  if (runs_.empty() || runs_.back().first + runs_.back().count != first) {
    runs_.push_back({first, 0});
  }
  runs_.back().count += count;
  size_ += count;
}

std::vector<Index> ColumnList::expand() const {
  std::vector<Index> all;
  all.reserve(size_);
  for (const Run& run : runs_) {
    for (Index i = 0; i < run.count; ++i) all.push_back(run.first + i);
  }
  return all;
}

ColumnList ColumnList::sorted() const {
  std::vector<Run> rising = runs_;
  std::ranges::sort(rising, {}, &Run::first);
  ColumnList list;
  for (const Run& run : rising) list.add(run.first, run.count);
  return list;
}

}  // namespace dbn::columns
