#pragma once

#include <dbn/compute/precision.hpp>
#include <dbn/compute/sparse_matrix.hpp>

namespace dbn {

/// out (+)= the tile's rows of `left` . panel, in time that follows their non-zeros.
/// The panel is one of a RightMatrix, with the stride of `out`. In int8 it counts as its levels.
void run_sparse_kernel(const SparseMatrix& left, Precision precision, const float* panel,
                       const Tile& out, bool accumulate);

}  // namespace dbn
