#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include <dbn/base/index.hpp>

namespace dbn {

/// Writes a float32 array of one or two dimensions, whole or not at all.
void save_npy(std::span<const float> values, const std::vector<Index>& shape,
              const std::filesystem::path& path);

}  // namespace dbn
