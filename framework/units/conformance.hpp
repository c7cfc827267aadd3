#pragma once

#include <string>
#include <vector>

#include <dbn/units/unit_type.hpp>

namespace dbn {

struct Finding {
  std::string check;
  bool passed = false;   ///< true for a skipped check too
  bool skipped = false;  ///< the check does not apply to this unit
  std::string detail;    ///< what differed, why it was skipped, or how close it came
};

/// Holds a unit against its own mathematics and the rules of plugin.h. Deterministic.
std::vector<Finding> check_unit(const UnitType& type);

}  // namespace dbn
