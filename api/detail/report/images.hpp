#pragma once

#include <dbn/detail/pictures.hpp>
#include <dbn/detail/report/html.hpp>

namespace dbn::page {

/// The input's rows as images, if it has a `shape` or if the mean row looks like an image.
std::optional<detail::Picture> image_shape(const Graph& graph, const Vertex& input);

/// As many images of this shape as `wanted`, or as keep the page small. It may be none.
Index images_within_limit(const detail::Picture& picture, Index wanted);

Html grey_image(std::span<const std::uint8_t> greys, Index width, const std::string& description);

/// Amber for values above 0 and blue for those below, fading into the page towards 0.
Html signed_image(std::span<const float> values, Index width, const std::string& description);

Html image_grid(const Html& images);

}  // namespace dbn::page
