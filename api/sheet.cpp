#include <dbn/sheet.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/detail/pictures.hpp>

namespace dbn {
namespace {

constexpr Index most_images = 10'000;
constexpr Index least_image_side = 56;  // smaller images are magnified
constexpr Index image_gap = 2;

detail::Picture find_picture(const Graph& graph) {
  std::optional<detail::Picture> found;
  for (const Vertex& vertex : graph.vertices()) {
    const std::optional<detail::Picture> picture = detail::picture_of(vertex);
    if (picture && (!found || found->guessed)) found = picture;
  }
  if (!found) throw InputError("a picture needs an input layer with `shape: [HEIGHT, WIDTH]`");
  return *found;
}

}  // namespace

void save_sheet(const Model& model, const Columns& rows, const std::filesystem::path& path) {
  const detail::Picture picture = find_picture(model.graph());
  const std::vector<std::string> names = model.graph().schema().column_names(picture.block);
  if (std::ssize(names) != picture.height * picture.width || rows.names.size() < names.size()) {
    throw InputError("a picture needs one number for each pixel");
  }
  const Tensor images = detail::numbers_of(rows, names);
  const Index count = images.rows;
  if (count == 0 || count > most_images)
    throw InputError("a sheet holds from 1 to " + count_of(most_images, "image"));
  const std::vector<std::uint8_t> greys = detail::greys_of(images.values);

  const Index zoom = divide_up(least_image_side, std::max(picture.height, picture.width));
  const Index across = std::lround(std::ceil(std::sqrt(count)));
  const Index cell_width = zoom * picture.width + image_gap,
              cell_height = zoom * picture.height + image_gap;
  const Index width = across * cell_width + image_gap;
  std::vector<std::uint8_t> sheet(width * (divide_up(count, across) * cell_height + image_gap), 96);
  for (Index image = 0; image < count; ++image) {
    std::uint8_t* corner = &sheet[(image / across * cell_height + image_gap) * width +
                                  image % across * cell_width + image_gap];
    for (Index y = 0; y < zoom * picture.height; ++y) {
      for (Index x = 0; x < zoom * picture.width; ++x) {
        corner[y * width + x] = greys[image * images.columns + y / zoom * picture.width + x / zoom];
      }
    }
  }
  AtomicFile file(path);
  file.write(detail::png_of(sheet, width));
  file.commit();
}

}  // namespace dbn
