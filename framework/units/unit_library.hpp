#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <dbn/spec/node.hpp>
#include <dbn/units/unit_type.hpp>

namespace dbn {

/// Finds unit plugins: in the given folders, then those of DBN_PLUGIN_PATH, then in dbn/plugins
/// beside the library. Empty entries are skipped: they never stand for the working directory.
class UnitLibrary {
 public:
  explicit UnitLibrary(std::vector<std::filesystem::path> folders = {});

  /// `units` is a name, or {type: NAME, OPTION: VALUE...}. Errors name the node's file and line.
  UnitType load(const Node& units) const;
  /// Every unit that load() would find, sorted.
  std::vector<std::string> names() const;

 private:
  std::vector<std::filesystem::path> folders_;
};

}  // namespace dbn
