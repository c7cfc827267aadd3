#pragma once

#include <dbn/compute/product.hpp>
#include <dbn/units/unit_block.hpp>

// The terms that energies are made of, for each row of a batch.
namespace dbn {

/// energies += U(s) - bias_scale bias.s, for each row s of `states`.
void add_own_terms(const UnitBlock& units, const Tensor& states, Counts counts, Counts bias_scales,
                   std::span<double> energies);

/// totals += scale * field.s, for each row s of `states` and the same row of `field`.
void add_coupling(const Term& field, const Tensor& states, double scale, std::span<double> totals);

}  // namespace dbn
