#include "binding.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's signature
NB_MODULE(_core, module) {
  using namespace dbn::python;
  module.attr("version") = DBN_VERSION;
  const nb::exception<dbn::InputError> input_error(module, "InputError", PyExc_ValueError);
  bind_runtime(module);
  bind_tables(module);
  bind_models(module);
  bind_generation(module);
  bind_annealing(module);
  bind_unfolding(module);
}
