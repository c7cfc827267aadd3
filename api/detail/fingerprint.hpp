#pragma once

#include <string>

#include <dbn/training.hpp>

namespace dbn::detail {

/// Tells one run from another: settings, precision, encoding, starting tensors and data.
/// Of very large data it reads rows spread evenly over the whole.
std::string fingerprint(const Node& description, const std::string& encoding, const Tensors& start,
                        const Data& data, const TrainOptions& options);

}  // namespace dbn::detail
