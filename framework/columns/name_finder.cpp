#include <dbn/columns/name_finder.hpp>

#include <fnmatch.h>

#include <charconv>

#include <dbn/base/words.hpp>

namespace dbn::columns {

NameFinder::NameFinder(const Heading& heading) : heading_(heading) {
  for (Index c = 0; c < std::ssize(heading.names); ++c) named_.emplace(heading.names[c], c);
}

std::optional<Index> NameFinder::exact(const std::string& name) const {
  if (!heading_.names.empty()) {
    const auto found = named_.find(name);
    return found == named_.end() ? std::nullopt : std::optional(found->second);
  }
  if (name.empty()) return std::nullopt;
  int number = -1;
  std::from_chars(name.data() + 1, name.data() + name.size(), number);
  const Index column = number - heading_.first_number;
  if (column < 0 || column >= heading_.columns || heading_.name(column) != name) return {};
  return column;
}

std::vector<Index> NameFinder::matching(const std::string& pattern) const {
  if (const auto column = exact(pattern)) return {*column};
  std::vector<Index> found;
  for (Index c = 0; c < heading_.columns; ++c) {
    if (fnmatch(pattern.c_str(), heading_.name(c).c_str(), FNM_NOESCAPE) == 0) found.push_back(c);
  }
  return found;
}

std::string NameFinder::lacks(const std::string& name) const {
  const std::string start = "no column " + quote(name) + "; ";
  if (!heading_.names.empty()) return start + suggest(name, heading_.names);
  return start + "without a header the columns are called " + heading_.name(0) + " to " +
         heading_.name(heading_.columns - 1);
}

}  // namespace dbn::columns
