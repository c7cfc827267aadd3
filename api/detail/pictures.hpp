#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <dbn/model.hpp>

// Rows as images.
namespace dbn::detail {

struct Picture {
  Index block, height, width;
  bool guessed;  ///< the input has no `shape`, but its width is a square number
};

/// None unless the vertex is an input whose rows could be images.
std::optional<Picture> picture_of(const Vertex& input);

/// The named columns as numbers, rows x names. A cell that holds none gives NaN.
Tensor numbers_of(const Columns& rows, const std::vector<std::string>& names);

/// From 0 for the lowest value to 255 for the highest. NaN is black.
std::vector<std::uint8_t> greys_of(std::span<const float> values);

/// A PNG file of greys, or of places in a palette that has four bytes, RGBA, for each colour.
std::string png_of(std::span<const std::uint8_t> pixels, Index width,
                   std::span<const std::uint8_t> palette = {});

}  // namespace dbn::detail
