#include <optional>

#include <dbn/base/error.hpp>
#include <dbn/data/array.hpp>
#include <dbn/data/formats.hpp>

// Two zero bytes, a type, the number of dimensions, their lengths, the values. All is big-endian.
namespace dbn {
namespace {

constexpr std::size_t word_bytes = 4;

std::optional<ArrayFormat> format_of(std::string_view bytes) {
  if (bytes.size() < word_bytes || bytes[0] != 0 || bytes[1] != 0) return std::nullopt;
  switch (bytes[2]) {
    case 0x08:
      return ArrayFormat{'u', 1, std::endian::big};
    case 0x09:
      return ArrayFormat{'i', 1, std::endian::big};
    case 0x0B:
      return ArrayFormat{'i', 2, std::endian::big};
    case 0x0C:
      return ArrayFormat{'i', 4, std::endian::big};
    case 0x0D:
      return ArrayFormat{'f', 4, std::endian::big};
    case 0x0E:
      return ArrayFormat{'f', 8, std::endian::big};
    default:
      return std::nullopt;
  }
}

}  // namespace

bool is_idx(std::string_view bytes) { return format_of(bytes).has_value(); }

Table parse_idx(const Bytes& bytes, const std::string& source) {
  const std::optional<ArrayFormat> format = format_of(bytes.view);
  if (!format) throw InputError(source + " does not start as an IDX file does");
  std::vector<Index> shape(static_cast<unsigned char>(bytes.view[3]));
  const std::size_t header_bytes = word_bytes * (1 + shape.size());
  if (bytes.view.size() < header_bytes) throw InputError(source + " is cut short in its header");
  for (std::size_t at = word_bytes; at < header_bytes; ++at) {
    Index& length = shape[at / word_bytes - 1];
    length = length * 256 + static_cast<unsigned char>(bytes.view[at]);
  }
  return array_file_table(bytes.from(header_bytes), *format, shape, source);
}

}  // namespace dbn
