#pragma once

#include <dbn/units/plugin.h>

#include <dbn/compute/random.hpp>

namespace dbn {

/// One tile's share of a random stream, in the form that plugins take.
class TileRandom : public dbn_random {
 public:
  TileRandom(RandomKey key, const Tile& tile)
      : dbn_random{sizeof(dbn_random), fill_uniform, fill_normal, fill_sequence},
        key_(key),
        tile_(tile) {}

 private:
  static const TileRandom& of(const dbn_random* self) {
    return *static_cast<const TileRandom*>(self);
  }
  static void fill_uniform(const dbn_random* self, Index draw, float* out) {
    (of(self).key_ / 0 / draw).uniform(of(self).tile_.at(out));
  }
  static void fill_normal(const dbn_random* self, Index draw, float* out) {
    (of(self).key_ / 1 / draw).normal(of(self).tile_.at(out));
  }
  static void fill_sequence(const dbn_random* self, Index row, Index first, Index count,
                            float* out) {
    const Tile& tile = of(self).tile_;
    (of(self).key_ / 2 / tile.first_column)
        .uniform({out, 1, count, round_up(count, line_floats), tile.first_row + row, first});
  }

  RandomKey key_;
  Tile tile_;
};

}  // namespace dbn
