#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dbn/base/index.hpp>

namespace dbn {

/// A row-major matrix of floats that owns its values. A vector is one row.
struct Tensor {
  Index rows = 0;
  Index columns = 0;
  std::vector<float> values;

  Tensor() = default;
  Tensor(Index row_count, Index column_count, float value = 0)
      : rows(row_count), columns(column_count), values(row_count * column_count, value) {}

  float& operator()(Index row, Index column) { return values[row * columns + column]; }
  float operator()(Index row, Index column) const { return values[row * columns + column]; }
  std::span<float> row(Index at) { return std::span(values).subspan(at * columns, columns); }
  std::span<const float> row(Index at) const {
    return std::span(values).subspan(at * columns, columns);
  }
  bool is_finite() const;
  bool operator==(const Tensor&) const = default;
};

using Tensors = std::map<std::string, Tensor>;

/// Throws InputError if there is no such tensor, or if it has another shape.
const Tensor& tensor_of_shape(const Tensors& tensors, std::string_view name, Index rows,
                              Index columns);

/// Adds the tensors of `inner` to `outer`, with `prefix` before each name.
void nest(Tensors& outer, const std::string& prefix, Tensors inner);
/// Takes out the tensors whose names start with `prefix`, and gives them without it.
Tensors unnest(Tensors& outer, const std::string& prefix);

/// Adds rows to the end of a tensor.
void append_rows(Tensor& all, const Tensor& more);
Tensor transposed(const Tensor& tensor);

bool all_finite(const Tensors& tensors);

}  // namespace dbn
