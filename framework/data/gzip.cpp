#include <dbn/data/gzip.hpp>

#include <zlib.h>

#include <memory>

#include <dbn/base/error.hpp>

// RFC 1952 around raw deflate blocks.
namespace dbn {

GzipStream::Piece GzipStream::pack(std::string_view text) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  constexpr std::size_t flush_bytes = 16;
  const auto* in = reinterpret_cast<const Bytef*>(text.data());
  std::string bytes(deflateBound(&stream, text.size()) + flush_bytes, '\0');
  stream.next_in = in;
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  deflate(&stream, Z_SYNC_FLUSH);  // ends on a whole byte, where the next piece can start
  if (stream.avail_out == 0 || stream.total_in != text.size()) {
    throw Error("the rows are too long to gzip");
  }
  bytes.resize(stream.total_out);
  return {std::move(bytes), static_cast<std::uint32_t>(crc32_z(0, in, text.size())),
          std::ssize(text)};
}

std::string_view GzipStream::start() { return {"\x1F\x8B\x08\0\0\0\0\0\0\x03", 10}; }

void GzipStream::add(const Piece& piece) {
  checksum_ = crc32_combine(checksum_, piece.checksum, piece.text_size);
  size_ += piece.text_size;
}

std::string GzipStream::end() const {
  std::string bytes{0x03, 0x00};  // an empty last block
  for (const std::uint32_t word : {checksum_, size_}) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

}  // namespace dbn
