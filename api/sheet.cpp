#include <dbn/sheet.hpp>

#include <png.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {
namespace {

constexpr Index most_images = 10'000;
constexpr Index least_image_side = 56;  // smaller images are magnified
constexpr Index image_gap = 2;

struct Picture {
  Index block, height, width;
};

Picture find_picture(const Graph& graph) {
  std::optional<Picture> square;
  for (const Vertex& vertex : graph.vertices()) {
    if (!vertex.block || vertex.is_target()) continue;
    const std::vector<Index> shape = role<InputLayer>(*vertex.layer)->shape();
    if (shape.size() == 2) return {*vertex.block, shape[0], shape[1]};
    const Index side = std::lround(std::sqrt(vertex.units.width));
    if (side > 3 && side * side == vertex.units.width) square = {*vertex.block, side, side};
  }
  if (!square) throw InputError("a picture needs an input layer with `shape: [HEIGHT, WIDTH]`");
  return *square;
}

// For each pixel, its value in each row.
std::vector<std::vector<double>> pixels_of(const Columns& rows,
                                           const std::vector<std::string>& names) {
  std::vector<std::vector<double>> pixels;
  for (const std::string& name : names) {
    // A file that was matched by position has names of its own.
    const auto named = std::ranges::find(rows.names, name);
    const DecodedColumn& column =
        rows.values.at(named != rows.names.end() ? named - rows.names.begin() : pixels.size());
    if (const auto* numbers = std::get_if<0>(&column)) {
      pixels.push_back(*numbers);
      continue;
    }
    const Table cells = Table::from_cells(std::vector<std::string>(std::get<1>(column).size()),
                                          {std::get<1>(column)});
    cells.numbers(0, 0, pixels.emplace_back(cells.columns()));
  }
  return pixels;
}

void write_png(const std::vector<std::uint8_t>& greys, Index width,
               const std::filesystem::path& path) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(greys.size() / width),
                  .format = PNG_FORMAT_GRAY};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, 0);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, greys.data(), 0, nullptr) == 0) {
    throw Error("cannot make a PNG image: " + std::string(image.message));
  }
  AtomicFile file(path);
  file.write({bytes.data(), size});
  file.commit();
}

}  // namespace

void save_sheet(const Model& model, const Columns& rows, const std::filesystem::path& path) {
  const Picture picture = find_picture(model.graph());
  const std::vector<std::string> names = model.graph().schema().column_names(picture.block);
  if (std::ssize(names) != picture.height * picture.width || rows.names.size() < names.size()) {
    throw InputError("a picture needs one number for each pixel");
  }
  const std::vector<std::vector<double>> pixels = pixels_of(rows, names);
  const Index count = std::ssize(pixels.front());
  if (count == 0 || count > most_images)
    throw InputError("a sheet holds from 1 to " + count_of(most_images, "image"));
  double darkest = HUGE_VAL, brightest = -HUGE_VAL;
  for (const std::vector<double>& values : pixels) {
    for (const double value : values) {
      darkest = std::fmin(darkest, value);
      brightest = std::fmax(brightest, value);
    }
  }

  const Index zoom = divide_up(least_image_side, std::max(picture.height, picture.width));
  const Index across = std::lround(std::ceil(std::sqrt(count)));
  const Index cell_width = zoom * picture.width + image_gap,
              cell_height = zoom * picture.height + image_gap;
  const Index width = across * cell_width + image_gap;
  std::vector<std::uint8_t> greys(width * (divide_up(count, across) * cell_height + image_gap), 96);
  for (Index image = 0; image < count; ++image) {
    std::uint8_t* corner = &greys[(image / across * cell_height + image_gap) * width +
                                  image % across * cell_width + image_gap];
    for (Index y = 0; y < zoom * picture.height; ++y) {
      for (Index x = 0; x < zoom * picture.width; ++x) {
        const double share =
            (pixels[y / zoom * picture.width + x / zoom][image] - darkest) / (brightest - darkest);
        corner[y * width + x] = share > 0 ? std::lround(255 * share) : 0;
      }
    }
  }
  write_png(greys, width, path);
}

}  // namespace dbn
