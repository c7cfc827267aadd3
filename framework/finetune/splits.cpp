#include <dbn/finetune/splits.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {
namespace {

// By class or by value, and at random among equals. Even steps through it are a stratified sample.
std::vector<Index> stratified_order(const EncodedTargets& targets, RandomKey key) {
  std::vector<Index> order = targets.labelled;
  key.shuffle(order);
  std::ranges::stable_sort(order, {}, [&](Index row) -> double {
    if (!targets.classes.empty()) return targets.classes[row];
    return std::isnan(targets.values(row, 0)) ? HUGE_VAL : targets.values(row, 0);
  });
  return order;
}

void add_to_folds(Index row, Index test_fold, std::vector<Split>& splits) {
  for (Index fold = 0; fold < std::ssize(splits); ++fold) {
    (fold == test_fold ? splits[fold].test : splits[fold].train).push_back(row);
  }
}

void check_enough(Index count, const char* noun, Index folds) {
  if (count >= folds) return;
  throw InputError(fmt::format("{} folds need {} or more, but the data has {}", folds,
                               count_of(folds, noun), count));
}

}  // namespace

Split holdout_split(const EncodedTargets& targets, double share, RandomKey key) {
  const std::vector<Index> order = stratified_order(targets, key);
  Split split;
  for (Index i = 0; i < std::ssize(order); ++i) {
    const bool first_of_class =
        i == 0 ||
        (!targets.classes.empty() && targets.classes[order[i]] != targets.classes[order[i - 1]]);
    const bool due = std::ssize(split.test) < std::lround(share * (i + 1));
    (due && !first_of_class ? split.test : split.train).push_back(order[i]);
  }
  return split;
}

std::vector<Split> stratified_folds(const EncodedTargets& targets, Index folds, RandomKey key) {
  check_enough(std::ssize(targets.labelled), "labelled row", folds);
  std::vector<Split> splits(folds);
  Index dealt = 0;
  for (const Index row : stratified_order(targets, key)) add_to_folds(row, dealt++ % folds, splits);
  return splits;
}

std::vector<Split> grouped_folds(const EncodedTargets& targets, std::span<const std::string> groups,
                                 Index folds, RandomKey key) {
  std::vector<Index> order = targets.labelled;
  key.shuffle(order);
  std::map<std::string_view, std::size_t> numbers;
  std::vector<std::vector<Index>> members;
  for (const Index row : order) {
    const auto [entry, is_new] = numbers.emplace(groups[row], members.size());
    if (is_new) members.emplace_back();
    members[entry->second].push_back(row);
  }
  check_enough(std::ssize(members), "group", folds);
  std::ranges::stable_sort(members, std::greater(), [](const auto& rows) { return rows.size(); });
  std::vector<Split> splits(folds);
  for (const std::vector<Index>& rows : members) {
    const auto smallest =
        std::ranges::min_element(splits, {}, [](const Split& split) { return split.test.size(); });
    for (const Index row : rows) add_to_folds(row, smallest - splits.begin(), splits);
  }
  return splits;
}

}  // namespace dbn
