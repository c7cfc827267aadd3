#pragma once

#include <dbn/units/plugin.h>

#include <filesystem>
#include <string>
#include <vector>

#include <dbn/base/index.hpp>
#include <dbn/spec/node.hpp>

namespace dbn {

/// A loaded plugin with its options settled. Plugins stay loaded, so copies are cheap and safe.
struct UnitType {
  dbn_unit table{};  ///< fields that the plugin's header did not know are null
  dbn_traits traits{};
  std::vector<double> options;
  std::filesystem::path file;

  /// Checks a plugin's table, and reads its options from `units`: a name, or a map whose `type` is
  /// the name. Errors name the node's file and line.
  static UnitType from_table(const dbn_unit* table, const Node& units,
                             std::filesystem::path file = {});

  std::string name() const { return table.name; }
  bool has(dbn_flags flag) const { return (traits.flags & flag) != 0; }
  bool counts() const { return traits.support == DBN_COUNTS; }
  bool grouped() const { return traits.support == DBN_ONE_HOT || counts(); }
  bool has_energy() const { return table.energy != nullptr; }

  /// What a description would say to get this type, with every option spelled out.
  Node to_node() const;
};

}  // namespace dbn
