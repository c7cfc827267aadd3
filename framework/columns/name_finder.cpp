#include <dbn/columns/name_finder.hpp>

#include <fnmatch.h>

#include <charconv>

#include <dbn/base/letters.hpp>
#include <dbn/base/words.hpp>

namespace dbn::columns {

std::vector<Index> match_caseless(const std::vector<std::string>& wanted,
                                  const std::vector<std::string>& given) {
  const auto places_of = [](const std::vector<std::string>& names) {
    std::unordered_map<std::string, Index> places;
    for (Index c = 0; c < std::ssize(names); ++c) {
      if (const auto [at, fresh] = places.emplace(lower_case(names[c]), c); !fresh) at->second = -1;
    }
    return places;
  };
  const auto offered = places_of(given);
  std::vector<Index> matches(wanted.size(), -1);
  for (const auto& [name, place] : places_of(wanted)) {
    const auto found = offered.find(name);
    if (place >= 0 && found != offered.end()) matches[place] = found->second;
  }
  return matches;
}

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
