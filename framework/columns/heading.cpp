#include <dbn/columns/heading.hpp>

namespace dbn::columns {

Heading Heading::of(const Table& table) {
  Heading heading{.columns = table.columns(),
                  .first_number = table.first_index(),
                  .sparse = table.layout() == Table::Layout::sparse};
  if (table.has_header()) heading.names = table.names();
  return heading;
}

std::string Heading::name(Index column) const {
  return names.empty() ? 'x' + std::to_string(column + first_number) : names[column];
}

std::vector<std::string> Heading::names_of(const std::vector<Index>& chosen) const {
  std::vector<std::string> found;
  found.reserve(chosen.size());
  for (const Index column : chosen) found.push_back(name(column));
  return found;
}

}  // namespace dbn::columns
