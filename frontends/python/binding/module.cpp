#include "binding.hpp"

namespace {

// Settings come as the command's --set does, but a Python user never typed that.
void raise_input_error(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const dbn::InputError& error) {
    constexpr std::string_view option = "--set: ";
    const bool from_settings = std::string_view(error.what()).starts_with(option);
    PyErr_Format(static_cast<PyObject*>(type), "%s",
                 error.what() + (from_settings ? option.size() : 0));
  }
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's signature
NB_MODULE(_core, module) {
  using namespace dbn::python;
  module.attr("version") = DBN_VERSION;
  const nb::exception<dbn::InputError> input_error(module, "InputError", PyExc_ValueError);
  nb::register_exception_translator(raise_input_error, input_error.ptr());
  bind_runtime(module);
  bind_tables(module);
  bind_models(module);
  bind_generation(module);
  bind_annealing(module);
  bind_unfolding(module);
}
