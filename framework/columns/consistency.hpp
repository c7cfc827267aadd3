#pragma once

#include <string_view>

#include <dbn/columns/coding.hpp>

namespace dbn::columns {

/// Unless `holds`, throws InputError to say that a stored schema is damaged.
void require_stored(bool holds, std::string_view problem);

/// Checks that the parts of a stored schema fit together, so that no use of it leaves its arrays.
void check_stored(const InputCoding& inputs, const TargetCoding& target);

}  // namespace dbn::columns
