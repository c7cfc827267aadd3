#include <dbn/columns/levels.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <dbn/base/words.hpp>

namespace dbn::columns {

bool Cell::is_text() const {
  return std::isnan(value) && table.layout() == Table::Layout::cells && !table.missing(row, column);
}

std::string Cell::describe() const {
  if (column < 0) return table.source() + " leaves out a column, which so holds '0'";
  return table.place(row, column) + " holds " + quote(text());
}

std::string fold_case(std::string text) {
  std::string lower = text;
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower.size() > 2 || lower == "no" || lower == "on" ? std::move(lower) : std::move(text);
}

std::string Levels::key(std::string text) const {
  return case_ == Case::folded ? fold_case(std::move(text)) : std::move(text);
}

Index Levels::find(const Cell& cell) const {
  if (std::isnan(cell.value)) {
    const auto found = texts_.find(key(cell.text()));
    return found == texts_.end() ? none : found->second;
  }
  const auto found = numbers_.find(cell.value);
  return found == numbers_.end() ? none : found->second;
}

bool Levels::add(Level level) {
  const bool fresh = level.value ? numbers_.emplace(*level.value, size()).second
                                 : texts_.emplace(key(level.text), size()).second;
  if (fresh) levels_.push_back(std::move(level));
  return fresh;
}

bool Levels::add(const Cell& cell) {
  return add(Level{cell.text(), std::isnan(cell.value) ? std::nullopt : std::optional(cell.value)});
}

bool Levels::before(Index a, Index b) const {
  const Level& left = levels_[a];
  const Level& right = levels_[b];
  if (left.value && right.value) return *left.value < *right.value;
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
