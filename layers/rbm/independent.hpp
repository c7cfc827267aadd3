#pragma once

#include <dbn/graph/net.hpp>

namespace dbn {

/// The mean log-likelihood of `rows` under independent units that are fitted to all of `data`: the
/// baseline of a likelihood. For counts that is the unigram model.
double independent_log_likelihood(const Vertex& input, const EncodedRows& data,
                                  std::span<const Index> rows);

}  // namespace dbn
