#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace dbn {

/// Writes a file whole or not at all: an earlier file at the path stays until commit(), and hands
/// on its permissions. A symbolic link is followed. A device or pipe, such as /dev/stdout, cannot
/// be replaced and gets the bytes as they come.
class AtomicFile {
 public:
  /// Throws InputError if nothing can be written at `path`.
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Buffered. Like commit(), it throws Error if the disk is full.
  void write(std::string_view bytes);
  void commit();

 private:
  int open_temporary();
  void require(bool succeeded) const;

  std::filesystem::path path_;       ///< as the user gave it
  std::filesystem::path target_;     ///< the file to replace; empty for a device or pipe
  std::filesystem::path temporary_;  ///< empty while the new file has no name
  std::FILE* file_ = nullptr;
};

/// Throws InputError if an AtomicFile could not be written at `path`. Changes nothing.
void check_writable(const std::filesystem::path& path);

}  // namespace dbn
