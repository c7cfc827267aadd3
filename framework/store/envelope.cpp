#include <dbn/store/envelope.hpp>

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {
namespace {

static_assert(std::endian::native == std::endian::little,
              "fields are stored as they lie in memory");

// As in PNG, a transfer that changes line ends or drops the eighth bit spoils the magic.
constexpr std::array<char, 8> magic = {'\x89', 'D', 'B', 'N', '\r', '\n', '\x1a', '\n'};

/// The same in every format version, so that a later file can be told from a damaged one.
struct Header {
  std::array<char, 8> magic;
  std::uint64_t length;  ///< of the content
  std::uint32_t version;
  std::uint32_t checksum;  ///< of the fields above
};
static_assert(sizeof(Header) == 24);

constexpr std::uint64_t frame_size = sizeof(Header) + sizeof(std::uint32_t);

std::string_view bytes_of(const auto& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::uint32_t extend_checksum(std::uint32_t checksum, std::string_view bytes) {
  if (bytes.empty()) return checksum;  // zlib takes a null pointer as a call to start again
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint32_t checksum_of(const Header& header) {
  return extend_checksum(0, bytes_of(header).substr(0, offsetof(Header, checksum)));
}

}  // namespace

void write_envelope(FunctionRef<void(ByteSink)> content, ByteSink sink) {
  Header header{.magic = magic, .version = format_version};
  content([&](std::string_view bytes) { header.length += bytes.size(); });
  header.checksum = checksum_of(header);
  sink(bytes_of(header));

  std::uint32_t checksum = 0;
  content([&](std::string_view bytes) {
    checksum = extend_checksum(checksum, bytes);
    sink(bytes);
  });
  sink(bytes_of(checksum));
}

EnvelopeReader::EnvelopeReader(std::streambuf& file, std::uint64_t size, std::string source)
    : file_(file), source_(std::move(source)) {
  if (size == 0) fail("expected a model file, but the file is empty");
  Header header{};
  read_exactly(&header, std::min(size, sizeof header));
  if (!std::equal(magic.begin(), magic.begin() + std::min(size, magic.size()),
                  header.magic.begin())) {
    fail("expected a model file, but this is a file of another kind");
  }
  if (size < frame_size) damaged("it is cut short, at " + count_of(size, "byte"));
  if (header.checksum != checksum_of(header) || header.version == 0) {
    damaged("its header does not match its checksum");
  }
  if (header.version > format_version) {
    fail(
        fmt::format("the model file has format {}, but this Deepbelief reads formats up to {}; "
                    "use a later release",
                    header.version, format_version));
  }
  remaining_ = size - frame_size;
  if (header.length != remaining_) {
    damaged(fmt::format("it is {}, with {} of content in place of {}",
                        header.length > remaining_ ? "cut short" : "too long",
                        count_of(remaining_, "byte"), header.length));
  }
}

void EnvelopeReader::expect(std::uint64_t count, std::uint64_t width) const {
  if (count > remaining_ / width) damaged("an entry runs past the end");
}

void EnvelopeReader::finish() {
  if (remaining_ > 0) damaged("bytes follow the last entry");
  std::uint32_t stored = 0;
  read_exactly(&stored, sizeof stored);
  if (stored != checksum_) damaged("its content does not match its checksum");
}

void EnvelopeReader::damaged(std::string_view reason) const {
  fail(fmt::format("the model file is damaged: {}", reason));
}

std::streamsize EnvelopeReader::xsgetn(char* bytes, std::streamsize count) {
  expect(count, 1);
  read_exactly(bytes, count);
  remaining_ -= count;
  checksum_ = extend_checksum(checksum_, std::string_view(bytes, count));
  return count;
}

void EnvelopeReader::read_exactly(void* bytes, std::streamsize count) {
  if (file_.sgetn(static_cast<char*>(bytes), count) != count) damaged("it is cut short");
}

void EnvelopeReader::fail(std::string_view message) const {
  throw InputError(fmt::format("{}: {}", source_, message));
}

}  // namespace dbn
