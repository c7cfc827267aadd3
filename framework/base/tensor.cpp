#include <dbn/base/tensor.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn {

bool Tensor::is_finite() const {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

const Tensor& tensor_of_shape(const Tensors& tensors, std::string_view name, Index rows,
                              Index columns) {
  const auto found = tensors.find(std::string(name));
  if (found == tensors.end()) throw InputError("the model has no tensor " + quote(name));
  const Tensor& tensor = found->second;
  if (tensor.rows != rows || tensor.columns != columns) {
    throw InputError(fmt::format("tensor {} must be {} x {}, but is {} x {}", quote(name), rows,
                                 columns, tensor.rows, tensor.columns));
  }
  return tensor;
}

void nest(Tensors& outer, const std::string& prefix, Tensors inner) {
  for (auto& [name, tensor] : inner) outer[prefix + name] = std::move(tensor);
}

Tensors unnest(Tensors& outer, const std::string& prefix) {
  Tensors inner;
  for (auto at = outer.lower_bound(prefix); at != outer.end() && at->first.starts_with(prefix);) {
    inner[at->first.substr(prefix.size())] = std::move(at->second);
    at = outer.erase(at);
  }
  return inner;
}

void append_rows(Tensor& all, const Tensor& more) {
  all.rows += more.rows;
  all.columns = more.columns;
  all.values.insert(all.values.end(), more.values.begin(), more.values.end());
}

Tensor transposed(const Tensor& tensor) {
  Tensor result(tensor.columns, tensor.rows);
  for (Index r = 0; r < tensor.rows; ++r) {
    for (Index c = 0; c < tensor.columns; ++c) result(c, r) = tensor(r, c);
  }
  return result;
}

bool all_finite(const Tensors& tensors) {
  return std::ranges::all_of(tensors, [](const auto& entry) { return entry.second.is_finite(); });
}

}  // namespace dbn
