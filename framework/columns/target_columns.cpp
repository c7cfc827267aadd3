#include <dbn/columns/target_columns.hpp>

#include <algorithm>
#include <numeric>

#include <dbn/base/error.hpp>
#include <dbn/columns/name_finder.hpp>
#include <dbn/columns/text_form.hpp>

namespace dbn::columns {
namespace {

/// Without a table unless every name is found.
TargetColumns look_up(const Table& table, const std::vector<std::string>& names) {
  if (names.empty()) return {};
  const Heading heading = Heading::of(table);
  const NameFinder finder(heading);
  TargetColumns found{&table};
  std::vector<bool> taken(table.columns());
  for (const std::string& name : names) {
    const std::vector<Index> matches = finder.matching(name);
    if (matches.empty()) return {};
    for (const Index column : matches) {
      if (!taken[column]) found.places.push_back(column);
      taken[column] = true;
    }
  }
  return found;
}

TargetColumns from_labels(const Data& data, const std::vector<std::string>& names) {
  if (!data.labels) return {};
  if (data.labels->has_header()) {
    if (TargetColumns found = look_up(*data.labels, names); found.table != nullptr) return found;
  }
  TargetColumns all{&*data.labels, std::vector<Index>(data.labels->columns())};
  std::iota(all.places.begin(), all.places.end(), 0);
  TargetColumns without_ids = all;
  std::erase_if(without_ids.places, [&](Index c) { return may_be_id_name(all.table->name(c)); });
  return without_ids.places.empty() ? all : without_ids;
}

/// The training table's targets under names in another case. Without a table unless all are found.
TargetColumns look_up_caseless(const Table& table, const Heading& fitted,
                               const std::vector<std::string>& names) {
  if (names.empty() || !table.has_header()) return {};
  const std::vector<Index> matches = match_caseless(fitted.names, table.names());
  TargetColumns found{&table};
  for (const std::string& name : names) {
    const Index source = std::ranges::find(fitted.names, name) - fitted.names.begin();
    if (source == std::ssize(matches) || matches[source] < 0) return {};
    found.places.push_back(matches[source]);
  }
  return found;
}

}  // namespace

bool TargetColumns::is_named(Index target) const {
  return table->has_header() &&
         table->name(places[target]).find_first_not_of("0123456789") != std::string::npos;
}

TargetColumns named_targets(const Data& data, const std::vector<std::string>& names) {
  if (TargetColumns found = look_up(data.table, names); found.table != nullptr) return found;
  if (data.labels) return from_labels(data, names);
  const Heading heading = Heading::of(data.table);
  const NameFinder finder(heading);
  for (const std::string& name : names) {
    if (finder.matching(name).empty()) {
      throw InputError("target: " + data.table.source() + " has " + finder.lacks(name));
    }
  }
  return {};
}

TargetColumns matching_targets(const Data& data, const InputCoding& inputs,
                               const TargetCoding& target) {
  const Table& table = data.table;
  const bool sparse = table.layout() == Table::Layout::sparse;
  if (data.labels && target.places.empty()) return from_labels(data, target.target.columns);
  if (table.has_header() || (sparse && inputs.heading.sparse && !target.places.empty())) {
    TargetColumns found = look_up(table, target.target.columns);
    if (found.table == nullptr) {
      found = look_up_caseless(table, inputs.heading, target.target.columns);
    }
    if (found.table != nullptr) return found;
  }
  if (data.labels) return from_labels(data, target.target.columns);
  const bool by_position = !table.has_header() || inputs.heading.names.empty();
  if (by_position && !target.places.empty() && table.columns() == target.table_columns) {
    return {&table, target.places};
  }
  return {};
}

TargetCoding place_targets(const Data& data, const TargetColumns& found) {
  TargetCoding coding;
  if (found.table == nullptr) return coding;
  const bool in_table = found.table == &data.table;
  if (in_table) {
    coding.places = found.places;
    coding.table_columns = data.table.columns();
  }
  if (in_table || std::ssize(found.places) < found.table->columns() || found.is_named(0)) {
    for (const Index place : found.places) {
      coding.target.columns.push_back(found.table->name(place));
    }
  }
  return coding;
}

}  // namespace dbn::columns
