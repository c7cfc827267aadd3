#pragma once

#include <string>
#include <vector>

#include <dbn/model.hpp>

namespace dbn {

/// For each unit of the first rbm, the `count` inputs with the largest weights to it: a topic's top
/// words. `names` replaces the columns' own, in their order. Categories are left out.
std::vector<std::vector<std::string>> top_columns(const Model& model, Index count,
                                                  const std::vector<std::string>& names = {});

}  // namespace dbn
