#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <dbn/base/error.hpp>
#include <dbn/base/observer.hpp>

namespace dbn::test {

/// A folder that lasts as long as the object.
class Folder {
 public:
  Folder() {
    std::string pattern = std::filesystem::temp_directory_path() / "dbn-test-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  std::filesystem::path write(std::string_view name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

inline std::string read_bytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// Keeps what the library says, a line each.
struct Transcript : Observer {
  std::string notes;
  std::string warnings;
  void note(std::string_view text) override { notes.append(text).push_back('\n'); }
  void warn(std::string_view text) override { warnings.append(text).push_back('\n'); }
};

inline void check_mentions(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    CHECK_MESSAGE(text.find(part) != std::string::npos, "'", part, "' is not in: ", text);
  }
}

/// `action` must throw an InputError whose message holds each of `parts`.
template <class Action>
void check_refused(Action action, const std::vector<std::string>& parts) {
  try {
    action();
    FAIL_CHECK("accepted, but should be refused with: ", parts.empty() ? "" : parts.front());
  } catch (const InputError& error) {
    check_mentions(error.what(), parts);
  }
}

}  // namespace dbn::test
