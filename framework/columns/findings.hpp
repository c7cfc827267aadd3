#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include <dbn/columns/coding.hpp>

namespace dbn::columns {

/// What is wrong with the cells of one table. Threads may add to it at once and in any order.
class Findings {
 public:
  enum class Problem { outside, stray, new_level, missing_in_sparse };

  /// Those of one thread, in the order of their rows.
  class Batch {
   public:
    void add(Problem problem, const Cell& cell, const BlockCoding& block);

   private:
    friend Findings;
    struct Entry {
      Index cells = 0;
      Index row = 0;  ///< of the first
      std::string text;
    };
    std::map<std::pair<Problem, Index>, Entry> entries_;  ///< by problem and column
  };

  void merge(Batch batch);
  /// Throws InputError for the first value outside its domain. Warns of the rest, once a column.
  void report(Observer& observer) const;

 private:
  std::mutex mutex_;
  Batch all_;
};

}  // namespace dbn::columns
