#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include <dbn/base/tensor.hpp>
#include <dbn/compute/sparse_matrix.hpp>

#include "support/helpers.hpp"

namespace dbn::test {

/// Seeded numbers for tests, independent of the library's own generator.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (engine_() + 0.5) / 0x1p32;
  }
  Index between(Index low, Index high) {
    return low + static_cast<Index>(engine_() % (high - low + 1));
  }
  double normal() { return std::sqrt(-2 * std::log(uniform())) * std::cos(2 * M_PI * uniform()); }

  Tensor normals(Index rows, Index columns, double spread = 1) {
    Tensor tensor(rows, columns);
    for (float& value : tensor.values) value = spread * normal();
    return tensor;
  }
  Tensor bits(Index rows, Index columns, double share = 0.5) {
    Tensor tensor(rows, columns);
    for (float& value : tensor.values) value = uniform() < share ? 1 : 0;
    return tensor;
  }

 private:
  std::mt19937 engine_;
};

inline Tensor tensor_of(Index columns, std::vector<float> values) {
  Tensor tensor(std::ssize(values) / columns, columns);
  tensor.values = std::move(values);
  return tensor;
}

inline SparseMatrix sparse_of(const Tensor& dense) {
  SparseMatrix sparse{dense.columns};
  for (Index r = 0; r < dense.rows; ++r) {
    for (Index c = 0; c < dense.columns; ++c) {
      if (dense(r, c) != 0) sparse.add(c, dense(r, c));
    }
    sparse.end_row();
  }
  return sparse;
}

/// Infinite if a value is NaN.
inline double largest_difference(const Tensor& a, const Tensor& b) {
  REQUIRE(a.rows == b.rows);
  REQUIRE(a.columns == b.columns);
  double largest = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    const double difference = std::abs(a.values[i] - b.values[i]);
    largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
  }
  return largest;
}

}  // namespace dbn::test
