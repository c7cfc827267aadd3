#pragma once

#include <string>
#include <vector>

#include <dbn/model.hpp>

namespace dbn {

/// For each unit of the first rbm, the `count` inputs that raise it most: a topic's top words. A
/// category's level is named COLUMN=LEVEL. `names` replaces the columns' own, in their order.
std::vector<std::vector<std::string>> top_columns(const Model& model, Index count,
                                                  const std::vector<std::string>& names = {});

}  // namespace dbn
