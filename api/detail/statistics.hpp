#pragma once

#include <span>
#include <vector>

#include <dbn/base/index.hpp>

namespace dbn::detail {

double mean_of(std::span<const double> values);

/// The places of the `count` highest scores, highest first. Of equal ones the earlier comes first.
std::vector<Index> highest(std::span<const float> scores, Index count);

}  // namespace dbn::detail
