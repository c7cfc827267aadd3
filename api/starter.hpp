#pragma once

#include <string>
#include <vector>

#include <dbn/data/data.hpp>

namespace dbn {

/// A short, commented description that suits the data, as YAML.
std::string starter_description(const Data& data, const std::vector<std::string>& target,
                                Observer& observer = Observer::silent());

}  // namespace dbn
