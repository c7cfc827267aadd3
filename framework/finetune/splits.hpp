#pragma once

#include <string>
#include <vector>

#include <dbn/columns/encoded_rows.hpp>
#include <dbn/compute/random.hpp>

// Random splits of the labelled rows that keep the share of each class, or the spread of the first
// target, on both sides.
namespace dbn {

struct Split {
  std::vector<Index> train;
  std::vector<Index> test;
};

/// Every class keeps at least one row for training.
Split holdout_split(const EncodedTargets& targets, double share, RandomKey key);

/// Each labelled row is in the test rows of one fold.
std::vector<Split> stratified_folds(const EncodedTargets& targets, Index folds, RandomKey key);

/// Keeps the rows of each group together instead, in folds of about equal size.
/// `groups` has an entry for every row.
std::vector<Split> grouped_folds(const EncodedTargets& targets, std::span<const std::string> groups,
                                 Index folds, RandomKey key);

}  // namespace dbn
