#include <dbn/detail/report/images.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <dbn/columns/coding.hpp>

namespace dbn::page {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view part = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t k = 0; k < part.size(); ++k) {
      bits |= unsigned{static_cast<unsigned char>(part[k])} << (16 - 8 * k);
    }
    for (std::size_t k = 0; k < 4; ++k)
      text += k <= part.size() ? digits[bits >> (18 - 6 * k) & 63] : '=';
  }
  return text;
}

Html inline_png(const std::string& bytes, const std::string& description) {
  return markup("<img alt='{}' src='data:image/png;base64,{}'>", description, base64(bytes));
}

// Whether values differ much less from those one line below than from others.
bool is_smooth(std::span<const float> values, Index width) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  double steps = 0, spread = 0;
  for (std::size_t at = width; at < values.size(); ++at) {
    steps += std::pow(values[at] - values[at - width], 2);
    spread += std::pow(values[at] - mean, 2);
  }
  return steps < 0.6 * spread;
}

// The size that gets the full colour. A few outliers must not make all else pale.
float full_strength(std::span<const float> values) {
  std::vector<float> sizes;
  for (const float value : values) sizes.push_back(std::isfinite(value) ? std::abs(value) : 0);
  std::ranges::sort(sizes);
  return std::max({sizes[sizes.size() * 99 / 100], sizes.back() / 4, 1e-30F});
}

}  // namespace

std::optional<detail::Picture> image_shape(const Graph& graph, const Vertex& input) {
  const std::optional<detail::Picture> picture = detail::picture_of(input);
  if (!picture) return std::nullopt;
  const columns::BlockCoding& coding = graph.schema().input_coding().codings[picture->block];
  if (coding.sources.size() != picture->height * picture->width ||
      coding.sources.size() != input.units.width || images_within_limit(*picture, 1) == 0) {
    return std::nullopt;
  }
  const bool likely = picture->width >= 8 && is_smooth(coding.means, picture->width);
  return !picture->guessed || likely ? picture : std::nullopt;
}

Index images_within_limit(const detail::Picture& picture, Index wanted) {
  constexpr Index most_pixels = 300'000;
  return std::min(wanted, most_pixels / (picture.height * picture.width));
}

Html grey_image(std::span<const std::uint8_t> greys, Index width, const std::string& description) {
  return inline_png(detail::png_of(greys, width), description);
}

Html signed_image(std::span<const float> values, Index width, const std::string& description) {
  constexpr int shades = 15;  // on each side of 0
  std::vector<std::uint8_t> palette, pixels;
  for (int shade = -shades; shade <= shades; ++shade) {
    for (const int part : shade < 0 ? std::array{52, 120, 235} : std::array{245, 125, 30}) {
      palette.push_back(part);
    }
    palette.push_back(255 * std::abs(shade) / shades);
  }
  const float full = full_strength(values);
  for (const float value : values) {
    pixels.push_back(shades + (std::isnan(value)
                                   ? 0
                                   : std::lround(std::clamp(value / full, -1.0F, 1.0F) * shades)));
  }
  return inline_png(detail::png_of(pixels, width, palette), description);
}

Html image_grid(const Html& images) { return markup("<div class='images'>{}</div>", images); }

}  // namespace dbn::page
