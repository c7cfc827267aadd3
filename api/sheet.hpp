#pragma once

#include <filesystem>

#include <dbn/model.hpp>

namespace dbn {

/// Writes rows as a PNG sheet of grey images. It shows the model's input that has a `shape`, or
/// else one whose width is a square number.
void save_sheet(const Model& model, const Columns& rows, const std::filesystem::path& path);

}  // namespace dbn
