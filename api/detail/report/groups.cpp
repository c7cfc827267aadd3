#include <dbn/detail/report/groups.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include <dbn/data/csv/spelling.hpp>
#include <dbn/graph/net.hpp>

namespace dbn::page {

Groups Groups::one(Index rows) { return {{{"", "c0", row_range(0, rows)}}}; }

Groups Groups::of_labels(const std::vector<std::string>& labels, std::string by) {
  constexpr std::size_t colours = 10;
  std::map<std::string, std::vector<Index>> rows;
  for (Index row = 0; row < std::ssize(labels); ++row) rows[labels[row]].push_back(row);
  if (rows.size() == 1) return one(std::ssize(labels));
  Group rest{"no label", "other", std::move(rows[""])};
  rows.erase("");
  Groups groups{.by = std::move(by), .named = true};
  for (auto& [label, own] : rows) groups.all.push_back({label, "", std::move(own)});
  std::ranges::stable_sort(groups.all, std::greater(),
                           [](const Group& one) { return one.rows.size(); });
  for (; groups.all.size() > colours; groups.all.pop_back()) {
    rest.name = "all others";
    std::ranges::copy(groups.all.back().rows, std::back_inserter(rest.rows));
  }
  std::ranges::sort(groups.all, {}, [](const Group& one) {
    return std::pair(csv::plain_number(one.name).value_or(HUGE_VAL), one.name);
  });
  for (Index g = 0; Group& group : groups.all) group.colour = "c" + std::to_string(g++);
  if (!rest.rows.empty()) groups.all.push_back(std::move(rest));
  return groups;
}

Groups Groups::of_values(std::span<const double> values, std::string by) {
  constexpr Index ranges = 5;
  std::vector<Index> order;
  Group rest{"no value", "other"};
  for (Index row = 0; row < std::ssize(values); ++row) {
    (std::isfinite(values[row]) ? order : rest.rows).push_back(row);
  }
  const auto value_of = [&](Index row) { return values[row]; };
  std::ranges::stable_sort(order, {}, value_of);
  Groups groups{.by = std::move(by)};
  auto first = order.begin();
  for (Index range = 0; range < ranges && first != order.end(); ++range) {
    const double top = values[order[divide_up((range + 1) * std::ssize(order), ranges) - 1]];
    const auto end = std::ranges::upper_bound(order, top, {}, value_of);
    if (end == first) continue;
    const std::string from = values[*first] < top ? shown(values[*first]) + " to " : "";
    groups.all.push_back({from + shown(top), "q" + std::to_string(range), {first, end}});
    first = end;
  }
  if (!rest.rows.empty()) groups.all.push_back(std::move(rest));
  return groups;
}

Html Groups::legend() const {
  if (by.empty()) return {};
  Html entries;
  for (const Group& one : all)
    entries += markup("<span class='{}'>{}</span>", one.colour, name_of(one.name));
  return markup("<div class='legend'>{}</div>", entries);
}

}  // namespace dbn::page
