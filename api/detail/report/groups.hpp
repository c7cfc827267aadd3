#pragma once

#include <span>
#include <string>
#include <vector>

#include <dbn/detail/report/html.hpp>

namespace dbn::page {

/// Rows sorted into the few groups that colours can tell apart.
struct Groups {
  struct Group {
    std::string name;
    std::string colour;
    std::vector<Index> rows;
  };

  std::vector<Group> all;
  std::string by;      ///< "class", or what else they were sorted by; empty for one group of all
  bool named = false;  ///< whether they are classes, not ranges of a value

  static Groups one(Index rows);
  /// The commonest labels, and one group for the rest. An empty label is none.
  static Groups of_labels(const std::vector<std::string>& labels, std::string by);
  /// Five ranges of about equal counts. NaN is no value.
  static Groups of_values(std::span<const double> values, std::string by);

  Html legend() const;
};

}  // namespace dbn::page
