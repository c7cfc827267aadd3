#pragma once

#include <vector>

#include <dbn/columns/coding.hpp>
#include <dbn/columns/column_view.hpp>

namespace dbn::columns {

/// Where the training table's columns lie in another table: by name if both have names, and
/// otherwise by position. The codings and the data must outlive it.
class ColumnMatch {
 public:
  /// Throws InputError if a table that is matched by position has a width that does not fit.
  ColumnMatch(const InputCoding& inputs, const TargetCoding& target, const Data& data);

  const Table& table() const { return table_; }
  /// The table's column for one of the training table, or -1.
  Index find(Index source) const;
  ColumnView view(const ColumnList& sources) const;
  /// The same, but throws InputError if a dense table lacks one of them.
  ColumnView complete_view(const ColumnList& sources) const;

  /// Says how a match by position went, and warns of columns that have no place in the model.
  /// Throws InputError if the cells show that the columns are not where they were in training.
  void report(Observer& observer) const;

 private:
  enum class Rule {
    shifted,         ///< source + shift_, where the table reaches that far
    named,           ///< named_[source]
    without_target,  ///< the table lacks the training table's target
    with_target,     ///< the table has target columns where the training table had none
  };

  bool match_names();
  void match_sparse(bool has_labels);
  void match_positions();
  void report_positions(Observer& observer) const;

  const InputCoding& inputs_;
  const TargetCoding& target_;
  const Table& table_;
  bool by_position_ = false;
  Rule rule_ = Rule::shifted;
  Index shift_ = 0;
  std::vector<Index> named_;
  std::vector<Index> added_targets_;
  Index extras_ = 0;
  bool counts_from_zero_ = false;  ///< while the training table was dense
};

}  // namespace dbn::columns
