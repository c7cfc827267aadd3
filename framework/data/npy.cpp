#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/array.hpp>
#include <dbn/data/formats.hpp>
#include <dbn/data/limits.hpp>

// The magic, two bytes of version, the header's length, the header, the values.
namespace dbn {
namespace {

/// A Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }
class Header {
 public:
  Header(std::string_view text, const std::string& source) : text_(text), source_(source) {}

  ArrayFormat format() const {
    const std::string_view type = type_name();
    ArrayFormat format{.kind = type[1], .column_major = fortran_order()};
    if (type[0] == '<') format.byte_order = std::endian::little;
    if (type[0] == '>') format.byte_order = std::endian::big;
    if (type[1] == 'O' || type[1] == 'U' || type[1] == 'S') {
      throw InputError(
          fmt::format("{} holds {}, but only numbers are read from .npy; save texts, such as class "
                      "names, as CSV, and numbers as array.astype('float32')",
                      source_, type[1] == 'O' ? "Python objects" : "texts"));
    }
    const char* end = type.data() + type.size();
    if (std::from_chars(type.data() + 2, end, format.size).ptr != end || !format.supported()) {
      refuse_type("the type " + quote(type));
    }
    return format;
  }

  std::vector<Index> shape() const {
    std::string_view rest = value_of("shape");
    if (!rest.starts_with('(')) refuse_header("shape");
    std::vector<Index> shape;
    // Python 2 wrote an L after long integers.
    for (rest = after(rest.substr(1), " "); !rest.starts_with(')'); rest = after(rest, "L, ")) {
      Index length = 0;
      const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), length);
      if (error != std::errc() || length < 0) refuse_header("shape");
      shape.push_back(length);
      rest.remove_prefix(end - rest.data());
    }
    return shape;
  }

 private:
  static std::string_view after(std::string_view text, std::string_view skipped) {
    return text.substr(std::min(text.find_first_not_of(skipped), text.size()));
  }

  /// The header from a key's value on.
  std::string_view value_of(std::string_view key) const {
    const std::size_t at = text_.find(key);
    if (at == std::string_view::npos) refuse_header(key);
    return after(after(text_.substr(at + key.size()), "'\" "), ": ");
  }

  std::string_view type_name() const {
    const std::string_view value = value_of("descr");
    if (value.starts_with('[')) refuse_type("structured records");
    const std::size_t end = value.find_first_of("'\"", 1);
    if (end == std::string_view::npos || end < 3) refuse_header("descr");
    return value.substr(1, end - 1);
  }

  bool fortran_order() const {
    const std::string_view value = value_of("fortran_order");
    if (!value.starts_with("True") && !value.starts_with("False")) refuse_header("fortran_order");
    return value.starts_with("True");
  }

  [[noreturn]] void refuse_header(std::string_view key) const {
    throw InputError(fmt::format("{}: its .npy header has no valid '{}'", source_, key));
  }

  [[noreturn]] void refuse_type(const std::string& found) const {
    throw InputError(
        fmt::format("{} holds {}; expected bools, integers or floats of up to 64 bits. Save "
                    "array.astype('float32'), or save it as CSV",
                    source_, found));
  }

  std::string_view text_;
  const std::string& source_;
};

}  // namespace

Table parse_npy(const Bytes& bytes, const std::string& source) {
  const auto field = [&](Index offset, Index count) {
    if (offset + count > std::ssize(bytes.view)) {
      throw InputError(source + " is cut short in its header");
    }
    return bytes.view.substr(offset, count);
  };
  if (!is_npy(bytes.view)) throw InputError(source + " does not start as a .npy file does");
  const int version = static_cast<unsigned char>(field(npy_magic.size(), 2).front());
  if (version < 1 || version > 3) {
    throw InputError(fmt::format("{}: expected .npy version 1 to 3, got {}", source, version));
  }
  Index offset = npy_magic.size() + 2;
  Index length = 0;
  for (Index byte = 0; byte < (version == 1 ? 2 : 4); ++byte) {
    length |= Index{static_cast<unsigned char>(field(offset++, 1).front())} << (8 * byte);
  }
  if (length > limits::npy_header_bytes) {
    throw InputError(fmt::format("{}: its header is past the limit of {}", source,
                                 count_of(limits::npy_header_bytes, "byte")));
  }
  const Header header(field(offset, length), source);
  const ArrayFormat format = header.format();
  return array_file_table(bytes.from(offset + length), format, header.shape(), source);
}

}  // namespace dbn
