#include "binding.hpp"

namespace dbn::python {
namespace {

Columns sampled_rows(const Model& model, Index rows, Index steps,
                     std::map<std::string, std::string> given, Index length, bool means, Index seed,
                     double temperature) {
  return sample(model, {.rows = rows,
                        .steps = steps,
                        .given = std::move(given),
                        .length = length,
                        .means = means,
                        .seed = seed,
                        .temperature = temperature});
}

Likelihood measured_likelihood(const Model& model, const Data& data,
                               std::optional<Index> temperatures, std::optional<Index> chains,
                               bool reverse, Index seed) {
  return likelihood(
      model, data,
      {.temperatures = temperatures, .chains = chains, .reverse = reverse, .seed = seed});
}

}  // namespace

void bind_generation(nb::module_& module) {
  nb::class_<Likelihood>(module, "Likelihood")
      .def_ro("method", &Likelihood::method)
      .def_ro("rows", &Likelihood::rows)
      .def_ro("log_likelihood", &Likelihood::log_likelihood)
      .def_ro("log_z", &Likelihood::log_z)
      .def_ro("error", &Likelihood::error)
      .def_ro("reverse", &Likelihood::reverse)
      .def_ro("baseline", &Likelihood::baseline)
      .def_ro("perplexity", &Likelihood::perplexity)
      .def_ro("caveats", &Likelihood::caveats)
      .def("__repr__", [](const Likelihood& self) { return summarise(self); });

  module.def("sample", sampled_rows, WithoutGil());
  module.def(
      "impute",
      [](const Model& model, const Data& data, Index steps, Index seed) {
        return impute(model, data, {.steps = steps, .seed = seed});
      },
      WithoutGil());
  module.def("reconstruct", reconstruct, WithoutGil());
  module.def("score", score, WithoutGil());
  module.def("likelihood", measured_likelihood, nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none(), nb::arg(), nb::arg(), WithoutGil());
  module.def("pseudo_likelihood", nb::overload_cast<const Model&, const Data&>(&pseudo_likelihood),
             WithoutGil());
}

}  // namespace dbn::python
