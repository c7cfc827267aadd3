#pragma once

#include <filesystem>
#include <string_view>

namespace dbn {

/// Writes a file whole or not at all: an earlier file at the path stays until commit().
class AtomicFile {
 public:
  /// Throws InputError if nothing can be written at `path`.
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// Throws InputError if an AtomicFile could not be written at `path`. Changes nothing.
void check_writable(const std::filesystem::path& path);

}  // namespace dbn
