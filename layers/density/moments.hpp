#pragma once

#include <algorithm>
#include <vector>

#include <dbn/base/tensor.hpp>
#include <dbn/compute/team.hpp>
#include <dbn/compute/tile.hpp>

namespace dbn {

/// Each column's mean and variance. Tiles that are added at once must not share a column.
class Moments {
 public:
  explicit Moments(Index width) : sums_(width), squares_(width) {}

  void add(const Tile& tile) {
    add(tile.data, tile.rows, tile.columns, tile.stride, tile.first_column);
  }
  void add(const Tensor& rows) {
    add(rows.values.data(), rows.rows, rows.columns, rows.columns, 0);
  }

  /// Takes in what the other processes have added.
  void join(Team& team) {
    for (const std::span<double> values :
         {std::span(sums_), std::span(squares_), std::span<double>(&rows_, 1)})
      team.sum(values);
  }

  std::vector<float> means() const {
    std::vector<float> found(sums_.size());
    std::ranges::transform(sums_, found.begin(), [&](double sum) { return sum / rows_; });
    return found;
  }
  std::vector<float> variances() const {
    std::vector<float> found(sums_.size());
    std::ranges::transform(sums_, squares_, found.begin(), [&](double sum, double squares) {
      return std::max((squares - sum * sum / rows_) / rows_, 0.0);
    });
    return found;
  }

 private:
  void add(const float* values, Index rows, Index columns, Index stride, Index first_column) {
    if (first_column == 0) rows_ += rows;
    for (Index r = 0; r < rows; ++r) {
      for (Index c = 0; c < columns; ++c) {
        const double value = values[r * stride + c];
        sums_[first_column + c] += value;
        squares_[first_column + c] += value * value;
      }
    }
  }

  std::vector<double> sums_, squares_;
  double rows_ = 0;
};

}  // namespace dbn
