#include <dbn/layers/rbm/learning/centering.hpp>

#include <numeric>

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

Centering::Centering(Rbm& rbm, const Tensors& tensors)
    : has_means_(tensors.contains(offsets_name(0))) {
  for (Index s = 0; s <= rbm.parts(); ++s) {
    Side& side = sides_.emplace_back(Side{s < rbm.parts() ? &rbm.visible[s] : &rbm.hidden.units});
    const Index width = side.units->units().width;
    side.offsets.resize(round_up(width, line_floats));
    if (has_means_)
      std::ranges::copy(tensor_of_shape(tensors, offsets_name(s), 1, width).values,
                        side.offsets.begin());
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

// For each row, (values - offsets) . offsets
void Centering::add_projections(Side& side, RowScalars& projections) const {
  const Tiling tiling = side.units->tiling(rows_);
  const double square =
      std::inner_product(side.offsets.begin(), side.offsets.end(), side.offsets.begin(), 0.0);
  for (const int phase : {0, 1}) {
    projections.at(phase).resize(rows_);
    for (double& projection : projections.at(phase)) projection -= square;
    for (Index t = 0; t < tiling.count(); ++t) {
      const Tile tile = side.values.at(phase).at(tiling.tile(t));
      add_row_dots(tile, side.offsets.data(), 1, &projections.at(phase)[tile.first_row]);
    }
  }
}

// Takes away <projection of the other side x (values - offsets)>.
void Centering::correct_bias(Side& side, const RowScalars& projections, float weight) const {
  const Tiling tiling = side.units->tiling(rows_);
  double total = 0;
  for (const int phase : {0, 1}) {
    const float scale = phase == 0 ? weight : -weight;
    const std::vector<float> scales(projections.at(phase).begin(), projections.at(phase).end());
    total += scale * std::accumulate(scales.begin(), scales.end(), 0.0);
    for (Index t = 0; t < tiling.count(); ++t) {
      side.units->add_bias_gradient(side.values.at(phase).at(tiling.tile(t)), -scale, scales);
    }
  }
  side.units->add_bias_gradient({side.offsets.data(), 1, tiling.columns, std::ssize(side.offsets)},
                                total);
}

void Centering::correct_biases(float weight) {
  Side& hidden = sides_.back();
  const auto visible = std::span(sides_).first(sides_.size() - 1);
  for (Side& side : sides_) track_means(side);
  has_means_ = true;
  RowScalars of_visible, of_hidden;
  for (Side& side : visible) add_projections(side, of_visible);
  add_projections(hidden, of_hidden);
  for (Side& side : visible) correct_bias(side, of_hidden, weight);
  correct_bias(hidden, of_visible, weight);

  // G = <v h'> - mu <h>' - <v> lambda'
  Buffer room;
  for (Side& side : visible) {
    const Index width = side.units->units().width;
    side.left.reshape(width, 2);
    side.left.store_transposed(two_rows(side.offsets, side.difference, width, 1, room));
  }
  const Index width = hidden.units->units().width;
  right_.reshape(2, width);
  right_.store(two_rows(hidden.difference, hidden.offsets, width, -weight, room));
}

void Centering::save(Tensors& tensors) const {
  for (std::size_t s = 0; s < sides_.size() && has_means_; ++s) {
    Tensor& offsets = tensors[offsets_name(s)] = Tensor(1, sides_[s].units->units().width);
    std::copy_n(sides_[s].offsets.begin(), offsets.columns, offsets.values.begin());
  }
}

}  // namespace dbn
