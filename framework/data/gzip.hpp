#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <dbn/base/index.hpp>

namespace dbn {

/// One gzip stream whose pieces are packed apart, on any thread. Several streams in a row would be
/// simpler, but a file that is cut between two of them looks whole.
class GzipStream {
 public:
  struct Piece {
    std::string bytes;
    std::uint32_t checksum = 0;  ///< of the text
    Index text_size = 0;
  };

  static Piece pack(std::string_view text);

  /// The file is start(), the bytes of each piece that was added, and end().
  static std::string_view start();
  void add(const Piece& piece);
  std::string end() const;

 private:
  std::uint32_t checksum_ = 0;
  std::uint32_t size_ = 0;  ///< modulo 2^32
};

}  // namespace dbn
