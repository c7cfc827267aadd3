#include <dbn/data/array.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/limits.hpp>

namespace dbn {
namespace {

/// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
struct Half {
  std::uint16_t bits;
};

float value_of(Half half) {
  const int exponent = (half.bits >> 10) & 0x1F;
  const auto fraction = static_cast<float>(half.bits & 0x3FF);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1F) size = fraction == 0 ? INFINITY : NAN;
  return (half.bits >> 15) != 0 ? -size : size;
}

template <class Number>
auto value_of(Number number) {
  return +number;
}

template <class Number>
auto load(const char* at, bool swapped) {
  std::array<char, sizeof(Number)> bytes;
  std::memcpy(bytes.data(), at, bytes.size());
  if (swapped) std::ranges::reverse(bytes);
  return value_of(std::bit_cast<Number>(bytes));
}

struct Decoder {
  char kind;
  Index size;
  void (*widen)(const char* at, bool swapped, std::span<double> out);
  std::string (*print)(const char* at, bool swapped);
};

template <class Number>
constexpr Decoder decoder(char kind) {
  return {
      kind, sizeof(Number),
      [](const char* at, bool swapped, std::span<double> out) {
        for (double& value : out) {
          value = static_cast<double>(load<Number>(at, swapped));
          at += sizeof(Number);
        }
      },
      [](const char* at, bool swapped) { return fmt::format("{}", load<Number>(at, swapped)); }};
}

const Decoder* find_decoder(const ArrayFormat& format) {
  static constexpr std::array decoders{
      decoder<std::uint8_t>('b'),  decoder<std::uint8_t>('u'),  decoder<std::uint16_t>('u'),
      decoder<std::uint32_t>('u'), decoder<std::uint64_t>('u'), decoder<std::int8_t>('i'),
      decoder<std::int16_t>('i'),  decoder<std::int32_t>('i'),  decoder<std::int64_t>('i'),
      decoder<Half>('f'),          decoder<float>('f'),         decoder<double>('f')};
  for (const Decoder& known : decoders) {
    if (known.kind == format.kind && known.size == format.size) return &known;
  }
  return nullptr;
}

class ArrayStorage final : public Table::Storage {
 public:
  ArrayStorage(Bytes bytes, ArrayFormat format, Outline outline)
      : Storage(std::move(outline)),
        bytes_(std::move(bytes)),
        format_(format),
        decoder_(find_decoder(format)),
        swapped_(format.size > 1 && format.byte_order != std::endian::native) {}

  void numbers(Index row, Index first_column, std::span<double> out) const override {
    if (!format_.column_major) {
      decoder_->widen(address(row, first_column), swapped_, out);
      return;
    }
    for (Index i = 0; i < std::ssize(out); ++i) {
      decoder_->widen(address(row, first_column + i), swapped_, out.subspan(i, 1));
    }
  }

  std::string text(Index row, Index column) const override {
    return decoder_->print(address(row, column), swapped_);
  }

  const std::uint8_t* byte_row(Index row) const override {
    return whole_row<std::uint8_t>('u', row);
  }
  const float* float_row(Index row) const override { return whole_row<float>('f', row); }

 private:
  template <class Number>
  const Number* whole_row(char kind, Index row) const {
    const bool usable = format_.kind == kind && format_.size == sizeof(Number) && !swapped_ &&
                        !format_.column_major &&
                        reinterpret_cast<std::uintptr_t>(bytes_.view.data()) % alignof(Number) == 0;
    return usable ? reinterpret_cast<const Number*>(address(row, 0)) : nullptr;
  }

  const char* address(Index row, Index column) const {
    const Index element = format_.column_major ? row + outline().rows * transposed(column)
                                               : row * outline().columns + column;
    return bytes_.view.data() + element * format_.size;
  }

  /// Columns count with the last axis fastest; a column-major array has the first axis fastest.
  Index transposed(Index column) const {
    const std::vector<Index>& shape = outline().row_shape;
    Index place = 0;
    for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
      place = place * shape[axis] + column % shape[axis];
      column /= shape[axis];
    }
    return place;
  }

  Bytes bytes_;
  ArrayFormat format_;
  const Decoder* decoder_;
  bool swapped_;
};

}  // namespace

bool ArrayFormat::supported() const { return find_decoder(*this) != nullptr; }

Table array_table(Bytes bytes, ArrayFormat format, Outline outline) {
  outline.check_names();
  const bool holds_bytes = format.kind == 'u' && format.size == 1 && !format.column_major;
  outline.layout = holds_bytes ? Table::Layout::bytes : Table::Layout::array;
  return Table(std::make_shared<ArrayStorage>(std::move(bytes), format, std::move(outline)));
}

Table array_file_table(Bytes bytes, ArrayFormat format, const std::vector<Index>& shape,
                       const std::string& source) {
  if (shape.empty() || std::ssize(shape) > limits::dimensions) {
    throw InputError(fmt::format("{}: expected an array of 1 to {} dimensions, but it has {}",
                                 source, limits::dimensions, shape.size()));
  }
  if (std::ranges::min(shape) == 0) throw InputError(source + ": the array is empty");
  Outline outline{.source = source,
                  .rows = shape.front(),
                  .columns = 1,
                  .row_shape{shape.begin() + 1, shape.end()}};
  for (const Index length : outline.row_shape) {
    if (length > limits::columns / outline.columns) {
      throw InputError(fmt::format("{}: its rows are past the limit of {}", source,
                                   count_of(limits::columns, "column")));
    }
    outline.columns *= length;
  }
  const Index row_bytes = outline.columns * format.size;
  const Index present = std::ssize(bytes.view);
  if (present / row_bytes != outline.rows || present % row_bytes != 0) {
    throw InputError(fmt::format("{} is {}: its header states {} of {}, but {} follow", source,
                                 present / row_bytes < outline.rows ? "cut short" : "too long",
                                 count_of(outline.rows, "row"), count_of(row_bytes, "byte"),
                                 count_of(present, "byte")));
  }
  return array_table(std::move(bytes), format, std::move(outline));
}

}  // namespace dbn
