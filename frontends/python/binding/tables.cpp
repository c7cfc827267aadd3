#include <nanobind/stl/tuple.h>

#include <dbn/data/array.hpp>
#include <dbn/data/frame.hpp>

#include "binding.hpp"

namespace dbn::python {
namespace {

using Names = std::vector<std::string>;
using AnyArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using CodedTexts = std::tuple<Names, ArrayOf<std::int32_t, 1>, bool>;

template <class Number>
std::vector<Number> copy_of(const ArrayOf<Number, 1>& array) {
  return {array.data(), array.data() + array.size()};
}

// The table reads the array where it lies, and keeps it alive.
Table array_view(const AnyArray& array, char kind, Names names) {
  const ArrayFormat format{.kind = kind, .size = static_cast<Index>(array.itemsize())};
  if (array.ndim() == 0 || array.size() == 0 || !format.supported()) {
    throw InputError("expected an array of numbers that is not empty");
  }
  const Outline outline{.rows = static_cast<Index>(array.shape(0)),
                        .columns = static_cast<Index>(array.size() / array.shape(0)),
                        .row_shape{array.shape_ptr() + 1, array.shape_ptr() + array.ndim()},
                        .names = std::move(names)};
  const std::string_view bytes(static_cast<const char*>(array.data()), array.nbytes());
  return array_table({bytes, std::make_shared<AnyArray>(array)}, format, outline);
}

Table compressed_rows(Index columns, const ArrayOf<Index, 1>& starts,
                      const ArrayOf<std::int32_t, 1>& indices, const ArrayOf<float, 1>& values,
                      Index first_index) {
  return Table(SparseMatrix{columns, copy_of(starts), copy_of(indices), copy_of(values)},
               first_index);
}

Table mixed_columns(Names names,
                    const std::vector<std::variant<CodedTexts, ArrayOf<double, 1>>>& given) {
  std::vector<FrameColumn> columns;
  for (const auto& column : given) {
    if (const auto* coded = std::get_if<CodedTexts>(&column)) {
      const auto& [levels, codes, literal] = *coded;
      columns.emplace_back(CodedColumn{levels, copy_of(codes), literal});
    } else {
      columns.emplace_back(copy_of(std::get<1>(column)));
    }
  }
  return frame_table(std::move(names), std::move(columns));
}

Data weighted_data(Table table, std::optional<Table> labels,
                   const std::optional<ArrayOf<float, 1>>& weights) {
  Data data(std::move(table), std::move(labels));
  if (weights) data.weights = copy_of(*weights);
  return data;
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::class_<Table>(module, "Table")
      .def_static("of_array", array_view)
      .def_static("of_sparse", compressed_rows)
      .def_static("of_columns", mixed_columns)
      .def("find", &Table::find);

  nb::class_<Data>(module, "Data")
      .def_static("of", weighted_data, nb::arg("table"), nb::arg("labels") = nb::none(),
                  nb::arg("weights") = nb::none())
      .def_static(
          "read",
          [](const std::filesystem::path& path, Names expected, const Runtime& runtime) {
            return Data::read(path, {}, {.expected_names = std::move(expected)}, *runtime.observer);
          },
          WithoutGil())
      .def_ro("table", &Data::table)
      .def_ro("labels", &Data::labels);
}

}  // namespace dbn::python
