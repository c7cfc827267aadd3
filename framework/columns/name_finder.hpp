#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <dbn/columns/heading.hpp>

namespace dbn::columns {

/// Where each of `wanted` stands in `given`, in any case; -1 unless it comes once in each.
std::vector<Index> match_caseless(const std::vector<std::string>& wanted,
                                  const std::vector<std::string>& given);

/// Looks up the columns of a heading, which must outlive it.
class NameFinder {
 public:
  explicit NameFinder(const Heading& heading);

  std::optional<Index> exact(const std::string& name) const;
  /// The column of that name, or else those that it matches as a glob pattern.
  std::vector<Index> matching(const std::string& pattern) const;
  /// "no column 'lable'; did you mean 'label'?"
  std::string lacks(const std::string& name) const;

 private:
  const Heading& heading_;
  std::unordered_map<std::string_view, Index> named_;
};

}  // namespace dbn::columns
