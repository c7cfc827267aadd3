#include <dbn/columns/label_copies.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace dbn::columns {
namespace {

/// In fewer rows, as in a truth table, a column may equal the labels by right or by chance.
constexpr Index fewest_for_copy = 20;
constexpr Index most_compared_targets = 100;

bool hold_the_same(const Cell& a, const Cell& b) {
  return std::isnan(a.value) && std::isnan(b.value)
             ? a.text() == b.text()
             : static_cast<float>(a.value) == static_cast<float>(b.value);  // either may be float32
}

/// A target's labelled rows, or none if they are too few or all alike. Zeros come last, so that
/// a column that is mostly zero is told from the labels at once.
std::vector<Index> telling_rows(const TargetColumns& targets, Index target) {
  std::vector<Index> rows;
  for (Index row = 0; row < targets.table->rows(); ++row) {
    if (!targets.table->missing(row, targets.places[target])) rows.push_back(row);
  }
  const auto like_first = [&](Index row) {
    return hold_the_same(targets.cell(row, target), targets.cell(rows.front(), target));
  };
  if (std::ssize(rows) < fewest_for_copy || std::ranges::all_of(rows, like_first)) return {};
  std::ranges::partition(rows, [&](Index row) { return targets.cell(row, target).value != 0; });
  return rows;
}

}  // namespace

std::vector<LabelCopy> find_label_copies(const Data& data, const TargetColumns& targets) {
  const Table& table = data.table;
  if (targets.table == nullptr || targets.table == &table) return {};
  std::set<std::string> names;
  std::vector<std::vector<Index>> rows;
  for (Index t = 0; t < std::ssize(targets.places); ++t) {
    if (targets.is_named(t)) names.insert(targets.table->name(targets.places[t]));
    if (t < most_compared_targets) rows.push_back(telling_rows(targets, t));
  }
  std::vector<LabelCopy> copies;
  for (Index column = 0; column < table.columns(); ++column) {
    const bool by_name = table.has_header() && names.contains(table.name(column));
    bool is_copy = by_name;
    for (Index t = 0; !is_copy && t < std::ssize(rows); ++t) {
      is_copy = !rows[t].empty() && std::ranges::all_of(rows[t], [&](Index row) {
        return hold_the_same({table, row, column, table.number(row, column)}, targets.cell(row, t));
      });
    }
    if (is_copy) copies.push_back({column, by_name});
  }
  return copies;
}

}  // namespace dbn::columns
