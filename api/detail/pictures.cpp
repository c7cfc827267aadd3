#include <dbn/detail/pictures.hpp>

#include <png.h>

#include <cmath>
#include <unordered_map>

#include <dbn/base/error.hpp>

namespace dbn::detail {
namespace {

std::vector<double> numbers_in(const DecodedColumn& column) {
  if (const auto* numbers = std::get_if<0>(&column)) return *numbers;
  const std::vector<std::string>& texts = std::get<1>(column);
  std::vector<double> numbers(texts.size());
  Table::from_cells(std::vector<std::string>(texts.size()), {texts}).numbers(0, 0, numbers);
  return numbers;
}

}  // namespace

std::optional<Picture> picture_of(const Vertex& input) {
  if (!input.block || input.is_target()) return std::nullopt;
  const std::vector<Index> shape = role<InputLayer>(*input.layer)->shape();
  if (shape.size() == 2) return Picture{*input.block, shape[0], shape[1], false};
  const Index side = std::lround(std::sqrt(input.units.width));
  if (side > 3 && side * side == input.units.width) return Picture{*input.block, side, side, true};
  return std::nullopt;
}

Tensor numbers_of(const Columns& rows, const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, Index> places;
  for (const std::string& name : rows.names) places.emplace(name, places.size());
  Tensor found;
  for (Index c = 0; c < std::ssize(names); ++c) {
    // A file that was matched by position has names of its own.
    const auto named = places.find(names[c]);
    const std::vector<double> numbers =
        numbers_in(rows.values.at(named != places.end() ? named->second : c));
    if (c == 0) found = Tensor(std::ssize(numbers), std::ssize(names));
    for (Index r = 0; r < found.rows; ++r) found(r, c) = numbers[r];
  }
  return found;
}

std::vector<std::uint8_t> greys_of(std::span<const float> values) {
  double darkest = HUGE_VAL, brightest = -HUGE_VAL;
  for (const double value : values) {
    darkest = std::fmin(darkest, value);
    brightest = std::fmax(brightest, value);
  }
  std::vector<std::uint8_t> greys;
  for (const double value : values) {
    const double share = (value - darkest) / (brightest - darkest);
    greys.push_back(share > 0 ? std::lround(255 * share) : 0);
  }
  return greys;
}

std::string png_of(std::span<const std::uint8_t> pixels, Index width,
                   std::span<const std::uint8_t> palette) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(pixels.size() / width),
                  .format = palette.empty() ? PNG_FORMAT_GRAY : PNG_FORMAT_RGBA_COLORMAP,
                  .colormap_entries = static_cast<png_uint_32>(palette.size() / 4)};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, 0);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, palette.data()) ==
      0) {
    throw Error("cannot make a PNG image: " + std::string(image.message));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace dbn::detail
