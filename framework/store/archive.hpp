#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <dbn/base/tensor.hpp>

namespace dbn {

/// What a model file or a checkpoint holds: named texts and named tensors.
struct Archive {
  std::map<std::string, std::string> texts;
  Tensors tensors;

  bool operator==(const Archive&) const = default;
};

/// Writes through a temporary file and a rename. A tensor with a non-finite value is refused.
void save_archive(const Archive& archive, const std::filesystem::path& path);

/// Throws InputError for a file that is cut, changed, of another kind or of a later format.
Archive load_archive(const std::filesystem::path& path);

std::string archive_to_bytes(const Archive& archive);
Archive archive_from_bytes(std::string_view bytes, const std::string& source);

}  // namespace dbn
