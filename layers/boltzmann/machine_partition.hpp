#pragma once

#include <dbn/layers/boltzmann/machine_density.hpp>

// A machine's partition function Z. Its outer vertices are always summed out.
namespace dbn {

/// log Z as a sum over the inner vertices' states.
double exact_log_z(const Machine& machine);
/// What that costs, in multiply-adds. Infinite if an inner vertex is continuous.
double exact_log_z_work(const Machine& machine);

/// Annealed importance sampling from independent units with the means of `typical`. For each
/// chain, the log of an unbiased estimate of Z.
std::vector<double> annealed_log_z(const Machine& machine, const Values& typical,
                                   Index temperatures, Index count, RandomKey key,
                                   Observer& observer);

}  // namespace dbn
