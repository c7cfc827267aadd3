#pragma once

#include <dbn/base/tensor.hpp>
#include <dbn/compute/random.hpp>
#include <dbn/detail/report/plot.hpp>

namespace dbn::page {

/// A place in the plane for each row, near those of its nearest rows: van der Maaten and Hinton's
/// t-SNE, with equal affinities to a few neighbours. The time grows with the square of the rows.
std::vector<Point> embed(const Tensor& rows, RandomKey key);

}  // namespace dbn::page
