#pragma once

#include <dbn/detail/stacked_data.hpp>
#include <dbn/layers/rbm/sampler.hpp>

// What sampling and imputation share.
namespace dbn::detail {

using Clamps = std::map<Index, Clamp>;

inline constexpr Index chains_at_once = 512;

/// The RBMs to run. Known columns go to the lowest that covers every input, where clamping is
/// exact.
std::vector<Index> tree_for(const Stack& stack, bool columns_known, std::string_view purpose);

Clamps clamps_of(const StackedData& data, std::span<const Index> rows);

void note_if_approximate(const Sampler& sampler, const Model& model);

/// Throws Error if the chains ran away.
void check_settled(const Stack::Values& values);

}  // namespace dbn::detail
