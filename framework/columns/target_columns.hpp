#pragma once

#include <string>
#include <vector>

#include <dbn/columns/coding.hpp>

namespace dbn::columns {

/// The cells that hold a data set's targets. The data must outlive it.
struct TargetColumns {
  const Table* table = nullptr;  ///< the data's own table, or its labels
  std::vector<Index> places;

  /// Whether a header names it, and not by a mere number as pandas does.
  bool is_named(Index target) const;
  Cell cell(Index row, Index target) const {
    return {*table, row, places[target], table->number(row, places[target])};
  }
};

/// The columns that `names` pick from the table or else from the labels, or else all but IDs.
/// Throws InputError if a name is unknown and there are no labels.
TargetColumns named_targets(const Data& data, const std::vector<std::string>& names);

/// Where other data holds the targets of a schema. Without a table if it does not.
TargetColumns matching_targets(const Data& data, const InputCoding& inputs,
                               const TargetCoding& target);

/// A coding that says where these targets are, and nothing yet about their values.
TargetCoding place_targets(const Data& data, const TargetColumns& found);

}  // namespace dbn::columns
