#include <dbn/layers/density/energy_terms.hpp>

#include <dbn/compute/tile_math.hpp>

namespace dbn {

void add_own_terms(const UnitBlock& units, const Tensor& states, Counts counts, Counts bias_scales,
                   std::span<double> energies) {
  RowTotals own(units.tiling(states.rows)), linear = own;
  for_each_tile(units.tiling(states.rows), 0, [&](const Tile& tile) {
    read_block(states, tile);
    units.add_energy(tile, own.of(tile), counts);
    if (!bias_scales.empty()) shrink_towards(tile, nullptr, bias_scales, tile);
    add_row_dots(tile, units.bias(), -1, linear.of(tile));
  });
  own.add_to(energies);
  linear.add_to(energies);
}

void add_coupling(const Term& field, const Tensor& states, double scale, std::span<double> totals) {
  const Tiling tiling = Tiling::batch(states.rows, states.columns);
  RowTotals products(tiling);
  multiply(tiling, {&field, 1}, [&](const Tile& tile) {
    const ScratchTile state(tile);
    read_block(states, state);
    add_row_products(tile, state, 1, products.of(tile));
  });
  products.add_to(totals, scale);
}

}  // namespace dbn
