#pragma once

#include <dbn/graph/net.hpp>

// Units without couplings: the baseline of a likelihood, and where annealing starts.
namespace dbn {

/// The mean log-likelihood of `rows` under independent units that are fitted to all of `data`.
/// For counts that is the unigram model.
double independent_log_likelihood(const Vertex& input, const EncodedRows& data,
                                  std::span<const Index> rows);

/// The bias that gives `units` about the means of `typical`, padded to whole lines. `fields` hands
/// over the tiles of the field that they feel in those rows.
Buffer independent_bias(const UnitBlock& units, const Tensor& typical,
                        FunctionRef<void(TileFunction)> fields);

/// A(bias), for a count of 1. No bias is zero.
double independent_log_z(const UnitBlock& units, Buffer bias);

}  // namespace dbn
