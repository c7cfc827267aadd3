#pragma once

#include <optional>

#include <dbn/compute/tile_math.hpp>
#include <dbn/units/unit_block.hpp>

// The step that every sampler is made of: some units, given their field.
namespace dbn {

/// One tile of that step. A tap may change `state` before the chains take it.
struct Drawn {
  const Tile& field;
  const Tile& mean;
  const Tile& state;  ///< a sample, or else the mean
};

using DrawTap = FunctionRef<void(const Drawn&)>;
/// With a key the units are sampled; without one they take their means.
using DrawKey = std::optional<RandomKey>;

/// Row r feels the field  base + betas[r] (field - base).  No betas is the field itself.
struct Tempering {
  std::span<const float> betas;
  const float* base = nullptr;  ///< null is zero
};

/// The tap sees the untempered field.
inline void draw(const UnitBlock& units, const Tile& field, Tempering tempering, DrawKey key,
                 Counts counts, DrawTap tap) {
  const ScratchTile mean(field), sample(field), tempered(field);
  if (!tempering.betas.empty()) shrink_towards(field, tempering.base, tempering.betas, tempered);
  const Tile& felt = tempering.betas.empty() ? field : tempered;
  units.mean(felt, mean, counts);
  if (key) units.sample(felt, mean, *key, sample, counts);
  tap({field, mean, key ? sample : mean});
}

}  // namespace dbn
