#pragma once

#include <hwy/targets.h>

#include <string>
#include <vector>

#include <dbn/spec/yaml.hpp>
#include <dbn/units/unit_library.hpp>
#include <dbn/units/unit_probe.hpp>

#include "support/helpers.hpp"

namespace dbn::test {

inline UnitType unit(const std::string& yaml) {
  return UnitLibrary().load(parse_yaml(yaml, "net.yaml"));
}

inline Tensor row_of(const std::vector<float>& values) {
  Tensor row(1, std::ssize(values));
  row.values = values;
  return row;
}

/// Runs `test` for each instruction set of this CPU. A plugin chooses one as it is loaded.
template <class Test>
void on_each_instruction_set(Test test) {
  const auto supported = hwy::SupportedTargets();
  for (const auto targets : {HWY_AVX3, HWY_AVX2, HWY_NEON, HWY_EMU128 | HWY_SCALAR}) {
    if ((targets & supported) == 0) continue;
    INFO("instruction set ", targets);
    hwy::SetSupportedTargetsForTest(targets);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace dbn::test
