#pragma once

#include <span>

#include <dbn/compute/operands.hpp>
#include <dbn/compute/sparse_matrix.hpp>
#include <dbn/compute/tiling.hpp>

namespace dbn {

/// left . right[first_depth...], where the left side is sparse, or dense and of the right side's
/// precision.
struct Term {
  const LeftMatrix* dense = nullptr;
  const SparseMatrix* sparse = nullptr;
  const RightMatrix* right = nullptr;
  Index first_depth = 0;

  Term(const LeftMatrix& left, const RightMatrix& other, Index from = 0)
      : dense(&left), right(&other), first_depth(from) {}
  Term(const SparseMatrix& left, const RightMatrix& other) : sparse(&left), right(&other) {}
};

/// The one heavy operation: computes the sum of the terms tile by tile, in parallel, and hands each
/// tile to `epilogue` while it is in cache. The whole result is never stored.
void multiply(const Tiling& tiling, std::span<const Term> terms, TileFunction epilogue);

}  // namespace dbn
