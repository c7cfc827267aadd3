#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <dbn/dbn.hpp>

// The module deepbelief._core, whose types are in _core.pyi.
namespace dbn::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Number, int Dimensions>
using ArrayOf = nb::ndarray<const Number, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;

/// A NumPy array that takes over `values`. No `shape` is one dimension.
template <class Number>
nb::object to_array(std::vector<Number> values, std::vector<std::size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* held = new std::vector<Number>(std::move(values));
  const nb::capsule owner(
      held, [](void* vector) noexcept { delete static_cast<std::vector<Number>*>(vector); });
  return nb::ndarray<nb::numpy, Number>(held->data(), shape.size(), shape.data(), owner).cast();
}

void bind_runtime(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_models(nb::module_& module);
void bind_generation(nb::module_& module);
void bind_annealing(nb::module_& module);
void bind_unfolding(nb::module_& module);

}  // namespace dbn::python

// NOLINTBEGIN(readability-identifier-naming): nanobind's names
namespace nanobind::detail {

/// A matrix of float32. A result's memory becomes the array's.
template <>
struct type_caster<dbn::Tensor> {
  NB_TYPE_CASTER(dbn::Tensor, const_name("numpy.ndarray"))

  bool from_python(handle source, uint8_t flags, cleanup_list* cleanup) {
    make_caster<dbn::python::ArrayOf<float, 2>> array;
    if (!array.from_python(source, flags, cleanup)) return false;
    value.rows = array.value.shape(0);
    value.columns = array.value.shape(1);
    value.values.assign(array.value.data(), array.value.data() + array.value.size());
    return true;
  }

  static handle from_cpp(dbn::Tensor tensor, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    const std::size_t rows = tensor.rows, columns = tensor.columns;
    return dbn::python::to_array(std::move(tensor.values), {rows, columns}).release();
  }
};

/// Results alone: a dict of arrays of numbers and lists of texts.
template <>
struct type_caster<dbn::Columns> {
  NB_TYPE_CASTER(dbn::Columns, const_name("dict"))

  static handle from_cpp(dbn::Columns columns, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    dict by_name;
    for (std::size_t c = 0; c < columns.names.size(); ++c) {
      auto* numbers = std::get_if<0>(&columns.values[c]);
      by_name[nanobind::cast(columns.names[c])] =
          numbers != nullptr ? dbn::python::to_array(std::move(*numbers))
                             : nanobind::cast(std::get<1>(columns.values[c]));
    }
    return by_name.release();
  }
};

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)
