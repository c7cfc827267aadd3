#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "inputs.hpp"

namespace dbn::cli {

void run_export(const Arguments& arguments, const Runtime& runtime) {
  const Arguments::Path folder =
      arguments.folder.empty() ? arguments.model.stem().concat("-weights") : arguments.folder;
  export_weights(Model::load(arguments.model, runtime), folder);
  runtime.observer->note("wrote " + folder.string());
}

void run_import(const Arguments& arguments, const Runtime& runtime) {
  Description description = Description::read(arguments.description).with(arguments.assignments);
  std::optional<Data> data;
  if (!arguments.data.empty()) {
    data = read_data(arguments, arguments.data, arguments.labels,
                     description.settings().data.target, *runtime.observer);
    description = description.with(shortcuts(arguments, *data));
  } else if (!arguments.target.empty() || !arguments.labels.empty()) {
    throw InputError("--target and --labels need --data");
  } else if (arguments.seed) {
    description = description.with({"seed=" + std::to_string(*arguments.seed)});
  }
  import_weights(description, arguments.folder, data, runtime).save(arguments.output);
}

}  // namespace dbn::cli
