#pragma once

#include <dbn/layers/density/density.hpp>
#include <dbn/model.hpp>

// What sampling and imputation share.
namespace dbn::detail {

inline constexpr Index chains_at_once = 512;

void note_if_approximate(const Sampler& sampler, const Model& model);

/// Throws Error if the chains ran away.
void check_settled(const Values& values);

}  // namespace dbn::detail
