#pragma once

#include <cstdint>
#include <streambuf>
#include <string>
#include <string_view>

#include <dbn/base/function_ref.hpp>

// The frame of a model file: magic, format version, length and checksums. See docs/model-file.md.
namespace dbn {

inline constexpr std::uint32_t format_version = 1;

using ByteSink = FunctionRef<void(std::string_view)>;

/// Frames the bytes that `content` hands to its argument. It is called twice, first to count them.
void write_envelope(FunctionRef<void(ByteSink)> content, ByteSink sink);

/// The content of an envelope, for sgetn() alone. Every fault is an InputError that names `source`.
class EnvelopeReader final : public std::streambuf {
 public:
  /// Checks the header against `size`, the number of bytes in `file`.
  EnvelopeReader(std::streambuf& file, std::uint64_t size, std::string source);

  /// Refuses unless `count` items of `width` bytes are still to come. Ask before allocating.
  void expect(std::uint64_t count, std::uint64_t width) const;
  /// Checks that the content is used up and matches its checksum.
  void finish();
  [[noreturn]] void damaged(std::string_view reason) const;

 private:
  std::streamsize xsgetn(char* bytes, std::streamsize count) override;
  void read_exactly(void* bytes, std::streamsize count);
  [[noreturn]] void fail(std::string_view message) const;

  std::streambuf& file_;
  std::string source_;
  std::uint64_t remaining_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace dbn
