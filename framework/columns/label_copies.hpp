#pragma once

#include <vector>

#include <dbn/columns/target_columns.hpp>

namespace dbn::columns {

/// A column of the data that would give away labels that came apart from it.
struct LabelCopy {
  Index column = 0;
  bool by_name = false;  ///< it has the labels' name, or else their value in each labelled row
};

/// Each column once, rising. None unless the targets are the data's labels.
std::vector<LabelCopy> find_label_copies(const Data& data, const TargetColumns& targets);

}  // namespace dbn::columns
