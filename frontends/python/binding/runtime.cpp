#include <chrono>

#include <dbn/spec/yaml.hpp>

#include "binding.hpp"

namespace dbn::python {
namespace {

// Hands what the library says to deepbelief._messages. An exception from there, or from a signal
// handler, unwinds the library's call and arrives in Python as itself.
class PythonObserver : public Observer {
 public:
  explicit PythonObserver(bool verbose) : verbose_(verbose) {}

  void warn(std::string_view text) override { tell("warn", std::string(text)); }

  void note(std::string_view text) override {
    if (verbose_) tell("note", std::string(text));
  }

  void progress(const Progress& progress) override {
    if (!verbose_ || !progress.epoch_done || progress.trial) return;
    tell("epoch", progress.phase, progress.layer, progress.epoch, progress.epochs,
         progress.loss_name, progress.loss);
  }

  // Seldom, since a busy Python thread makes each request for the GIL wait 5 ms.
  bool stop_requested() override {
    thread_local std::chrono::steady_clock::time_point next_look;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look) return false;
    next_look = now + std::chrono::milliseconds(200);
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return false;
  }

 private:
  template <class... Arguments>
  static void tell(const char* function, const Arguments&... arguments) {
    const nb::gil_scoped_acquire held;
    nb::module_::import_("deepbelief._messages").attr(function)(arguments...);
  }

  bool verbose_;
};

}  // namespace

void bind_runtime(nb::module_& module) {
  nb::class_<Runtime>(module, "Runtime")
      .def("__init__", [](Runtime* self, Index threads,
                          std::vector<std::filesystem::path> plugin_path, bool verbose) {
        static PythonObserver quiet(false), talkative(true);
        new (self) Runtime{threads, std::move(plugin_path), verbose ? &talkative : &quiet};
      });

  nb::class_<Description>(module, "Description")
      .def_static("read", &Description::read)
      .def_static("parse",
                  [](const std::string& yaml, const std::string& source) {
                    return Description::parse(yaml, source);
                  })
      .def("assign",
           nb::overload_cast<const std::vector<std::string>&>(&Description::with, nb::const_))
      .def("to_yaml",
           [](const Description& self) {
             Node tree = self.tree();
             tree.erase("plugin_path");  // it is relative to a file that the text does not know
             return to_yaml(tree);
           })
      .def("with_head", &Description::with_head)
      .def_prop_ro("plugin_folders", &Description::plugin_folders)
      .def_prop_ro("target", [](const Description& self) { return self.settings().data.target; })
      .def_prop_ro("numeric", [](const Description& self) { return self.settings().data.numeric; })
      .def_prop_ro("categorical",
                   [](const Description& self) { return self.settings().data.categorical; })
      .def_prop_ro("classifies",
                   [](const Description& self) { return self.task(true) == Task::classification; })
      .def_prop_ro("is_recommender", &Recommender::suits);
}

}  // namespace dbn::python
