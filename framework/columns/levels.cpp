#include <dbn/columns/levels.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include <dbn/base/letters.hpp>

namespace dbn::columns {
namespace {

/// Words compare without case. Codes of one or two letters, such as Aa and aa, keep theirs.
std::string fold_case(std::string text) {
  std::string lower = lower_case(text);
  return lower.size() > 2 || lower == "no" || lower == "on" ? std::move(lower) : std::move(text);
}

}  // namespace

std::optional<bool> truth_of(const std::string& text, std::optional<double> value) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || value == 1.0) return true;
  if (word == "false" || word == "no" || value == 0.0) return false;
  return std::nullopt;
}

std::string Levels::key(std::string text, bool is_number) const {
  if (case_ == Case::folded) return fold_case(std::move(text));
  if (!is_number) {
    std::string lower = lower_case(text);
    return lower == "true" || lower == "false" ? std::move(lower) : std::move(text);
  }
  if (text.ends_with(".0") || text.ends_with(",0")) text.resize(text.size() - 2);
  return text.starts_with('+') || text == "-0" ? text.substr(1) : std::move(text);
}

Index Levels::find(const Cell& cell) const {
  const bool is_number = !std::isnan(cell.value);
  if (!is_number || case_ == Case::exact) {
    const auto found = texts_.find(key(cell.text(), is_number));
    return found == texts_.end() ? none : found->second;
  }
  const auto found = numbers_.find(cell.value);
  return found == numbers_.end() ? none : found->second;
}

Index Levels::match(const Cell& cell) const {
  if (const Index level = find(cell); level != none) return level;
  if (const auto found = numbers_.find(cell.value); found != numbers_.end()) return found->second;
  if (size() != 2) return none;
  const auto says = [](const Level& level) {
    return level.text.empty() ? std::optional(false) : truth_of(level.text, level.value);
  };
  const auto first = says(levels_[0]), second = says(levels_[1]);
  const auto truth = truth_of(cell.text(), cell.value);
  if (!first || !second || !truth || first == second) return none;
  return truth == first ? 0 : 1;
}

bool Levels::add(Level level) {
  bool fresh = level.value && numbers_.emplace(*level.value, size()).second;
  if (!level.value || case_ == Case::exact) {
    fresh = texts_.emplace(key(level.text, level.value.has_value()), size()).second || fresh;
  }
  if (fresh) levels_.push_back(std::move(level));
  return fresh;
}

bool Levels::add(const Cell& cell) {
  return add(Level{cell.text(), std::isnan(cell.value) ? std::nullopt : std::optional(cell.value)});
}

bool Levels::before(Index a, Index b) const {
  const Level& left = levels_[a];
  const Level& right = levels_[b];
  if (left.text.empty() != right.text.empty()) return left.text.empty();
  if (left.value && right.value) {
    return std::tie(*left.value, left.text) < std::tie(*right.value, right.text);
  }
  if (left.value || right.value) return left.value.has_value();
  return key(left.text) < key(right.text);
}

void Tally::add(const Cell& cell) {
  ++total;
  if (const Index level = levels.find(cell); level != Levels::none) {
    ++counts[level];
  } else if (levels.size() < most_levels) {
    levels.add(cell);
    counts.push_back(1);
  } else {
    ++untracked;
  }
}

std::vector<Index> Tally::commonest(Index most) const {
  std::vector<Index> chosen(counts.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::ranges::sort(chosen, [&](Index a, Index b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : levels.before(a, b);
  });
  chosen.resize(std::min(most, levels.size()));
  std::ranges::sort(chosen, [&](Index a, Index b) { return levels.before(a, b); });
  return chosen;
}

}  // namespace dbn::columns
