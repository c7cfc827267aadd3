#pragma once

#include <vector>

#include <dbn/layers/rbm/energy.hpp>

// Scores of a row that need no partition function.
namespace dbn {

/// For each row, the sum over the visible units of log p(unit | all others). Needs discrete units.
std::vector<double> pseudo_likelihood(const Rbm& rbm, const VisibleState& visible);

/// For each row v, the sum over the units of  log sigmoid(F(v with that unit flipped) - F(v)).
/// The RBM must have an energy, and one part whose units have two fixed states.
std::vector<double> flip_scores(const Rbm& rbm, const VisibleState& visible);

}  // namespace dbn
