#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace dbn {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Bytes, and whatever keeps them alive.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  static Bytes of(std::string text) {
    const auto owner = std::make_shared<const std::string>(std::move(text));
    return {*owner, owner};
  }
  Bytes from(std::size_t offset) const { return {view.substr(offset), owner}; }
};

/// All of a file or a pipe, unpacked if it is gzipped. A plain array file is mapped, not read.
Bytes read_file(const std::filesystem::path& path);

/// UTF-8 without a byte-order mark. With no `encoding`, the bytes are UTF-8, or UTF-16 with a mark.
Bytes to_utf8(Bytes bytes, const std::string& source, std::string encoding);

/// "csv" for "a.CSV" and for "a.csv.gz".
std::string format_ending(const std::filesystem::path& path);
bool has_gzip_ending(const std::filesystem::path& path);

}  // namespace dbn
