#include <dbn/layers/density/centering.hpp>

#include <algorithm>
#include <numeric>

#include <dbn/compute/threads.hpp>
#include <dbn/compute/tile_math.hpp>

namespace dbn {
namespace {

constexpr float offset_rate = 0.01F;

std::string offsets_name(std::size_t side) { return "#offsets" + std::to_string(side); }

// Two padded rows as one tile, each multiplied by `scale`.
Tile two_rows(const Buffer& first, const Buffer& second, Index width, float scale, Buffer& room) {
  room = first;
  room.insert(room.end(), second.begin(), second.end());
  const Tile tile{room.data(), 2, width, std::ssize(first)};
  copy_scaled(tile, scale, tile);
  return tile;
}

}  // namespace

Centering::Centering(std::span<UnitBlock* const> sides, std::span<const Pair> pairs,
                     const Tensors& tensors)
    : has_means_(tensors.contains(offsets_name(0))) {
  for (std::size_t s = 0; s < sides.size(); ++s) {
    Side& side = sides_.emplace_back(Side{sides[s]});
    const Index width = side.units->units().width;
    side.offsets.resize(round_up(width, line_floats));
    if (has_means_)
      std::ranges::copy(tensor_of_shape(tensors, offsets_name(s), 1, width).values,
                        side.offsets.begin());
  }
  for (const auto& [first, second] : pairs) {
    sides_[first].neighbours.push_back(second);
    if (first != second) sides_[second].neighbours.push_back(first);
  }
}

void Centering::start(Index rows) {
  rows_ = rows;
  for (Side& side : sides_) {
    for (TileStore& store : side.values) store.reshape(rows, side.units->units().width);
  }
}

void Centering::note(Index side, bool model, const Tile& values) {
  copy_scaled(values, 1, sides_[side].values.at(model ? 1 : 0).at(values));
}

void Centering::track_means(Side& side) const {
  const Tiling tiling = side.units->tiling(rows_);
  side.difference.assign(side.offsets.size(), 0);
  for (Index t = 0; t < tiling.count(); ++t)
    add_column_sums(side.values[0].at(tiling.tile(t)), 1, side.difference.data());
  for (std::size_t c = 0; c < side.offsets.size(); ++c) {
    side.offsets[c] +=
        (has_means_ ? offset_rate : 1) * (side.difference[c] / rows_ - side.offsets[c]);
  }
  for (Index t = 0; t < tiling.count(); ++t)
    add_column_sums(side.values[1].at(tiling.tile(t)), -1, side.difference.data());
}

void Centering::project(Side& side) const {
  const Tiling tiling = side.units->tiling(rows_);
  const double square =
      std::inner_product(side.offsets.begin(), side.offsets.end(), side.offsets.begin(), 0.0);
  for (const int phase : {0, 1}) {
    side.projections.at(phase).assign(rows_, -square);
    for (Index t = 0; t < tiling.count(); ++t) {
      const Tile tile = side.values.at(phase).at(tiling.tile(t));
      add_row_dots(tile, side.offsets.data(), 1, &side.projections.at(phase)[tile.first_row]);
    }
  }
}

// Takes away <projection of the neighbours x (values - offsets)>.
void Centering::correct_bias(Side& side, float weight) const {
  const Tiling tiling = side.units->tiling(rows_);
  double total = 0;
  for (const int phase : {0, 1}) {
    const float scale = phase == 0 ? weight : -weight;
    std::vector<float> scales(rows_);
    for (const Index neighbour : side.neighbours) {
      std::ranges::transform(scales, sides_[neighbour].projections.at(phase), scales.begin(),
                             std::plus());
    }
    total += scale * std::accumulate(scales.begin(), scales.end(), 0.0);
    for (Index t = 0; t < tiling.count(); ++t) {
      side.units->add_bias_gradient(side.values.at(phase).at(tiling.tile(t)), -scale, scales);
    }
  }
  side.units->add_bias_gradient({side.offsets.data(), 1, tiling.columns, std::ssize(side.offsets)},
                                total);
}

void Centering::correct_biases(float weight) {
  parallel_jobs(std::ssize(sides_), [&](Index s) {
    track_means(sides_[s]);
    project(sides_[s]);
  });
  has_means_ = true;
  parallel_jobs(std::ssize(sides_), [&](Index s) {
    Side& side = sides_[s];
    correct_bias(side, weight);
    // G = <v h'> - mu <h>' - <v> lambda'
    const Index width = side.units->units().width;
    Buffer room;
    side.left.reshape(width, 2);
    side.left.store_transposed(two_rows(side.offsets, side.difference, width, 1, room));
    side.right.reshape(2, width);
    side.right.store(two_rows(side.difference, side.offsets, width, -weight, room));
  });
}

void Centering::save(Tensors& tensors) const {
  for (std::size_t s = 0; s < sides_.size() && has_means_; ++s) {
    Tensor& offsets = tensors[offsets_name(s)] = Tensor(1, sides_[s].units->units().width);
    std::copy_n(sides_[s].offsets.begin(), offsets.columns, offsets.values.begin());
  }
}

}  // namespace dbn
