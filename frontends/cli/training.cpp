#include <dbn/dbn.hpp>
#include <dbn/spec/yaml.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "terminal.hpp"

namespace dbn::cli {
namespace {

// Adds --target and --seed in the form of --set.
std::vector<std::string> with_shortcuts(std::vector<std::string> assignments,
                                        const Arguments& arguments, const Data& data) {
  if (arguments.seed) assignments.push_back("seed=" + std::to_string(*arguments.seed));
  if (!arguments.target.empty() || !arguments.labels.empty()) {
    assignments.push_back("data.target=" +
                          to_line(Node::list_of(column_list(arguments.target, data.table))));
  }
  return assignments;
}

TrainOptions options_for(const Arguments& arguments, const Runtime& runtime, const Data& data) {
  const std::vector<std::string> names =
      data.table.has_header() ? data.table.names() : std::vector<std::string>();
  TrainOptions options{.folds = arguments.folds,
                       .group = arguments.group,
                       .resume = arguments.resume,
                       .runtime = runtime};
  for (const Arguments::Path& path : arguments.unlabelled) {
    options.unlabelled.push_back(read_data(arguments, path, {}, names, *runtime.observer));
  }
  if (!arguments.valid.empty()) {
    options.valid =
        read_data(arguments, arguments.valid, arguments.valid_labels, names, *runtime.observer);
  }
  const bool to_file = !arguments.output.empty() && !std::filesystem::is_other(arguments.output);
  if (to_file) options.checkpoint = arguments.output.string() + ".checkpoint";
  return options;
}

void require_output(const Arguments& arguments) {
  if (arguments.output.empty() && arguments.folds == 0) {
    throw InputError("name the model file to write with -o");
  }
}

void train_and_save(const Arguments& arguments, const TrainOptions& options,
                    FunctionRef<Model()> make_model) {
  stop_on_signals();
  try {
    const Model model = make_model();
    if (!arguments.output.empty()) {
      model.save(arguments.output);
      options.runtime.observer->note("wrote " + arguments.output.string());
    }
    if (const auto scores = cross_validation(model)) write_text({}, summarise(*scores));
  } catch (const Interrupted&) {
    if (options.checkpoint.empty()) throw;
    throw Interrupted("training was stopped; the same command with --resume goes on from " +
                      options.checkpoint.string());
  }
  if (!options.checkpoint.empty()) std::filesystem::remove(options.checkpoint);
}

void start_from_description(const Arguments& arguments, const Runtime& runtime,
                            decltype(train) procedure) {
  require_output(arguments);
  const Description written = Description::read(arguments.description).with(arguments.assignments);
  const Data data = read_data(arguments, arguments.data, arguments.labels,
                              written.settings().data.target, *runtime.observer);
  const Description description = written.with(with_shortcuts({}, arguments, data));
  const TrainOptions options = options_for(arguments, runtime, data);
  train_and_save(arguments, options, [&] { return procedure(description, data, options); });
}

}  // namespace

void run_train(const Arguments& arguments, const Runtime& runtime) {
  start_from_description(arguments, runtime, train);
}

void run_pretrain(const Arguments& arguments, const Runtime& runtime) {
  start_from_description(arguments, runtime, pretrain);
}

void run_finetune(const Arguments& arguments, const Runtime& runtime) {
  require_output(arguments);
  const Model model = Model::load(arguments.model, runtime);
  const Data data = read_data(arguments, model);
  const TrainOptions options = options_for(arguments, runtime, data);
  const auto assignments = with_shortcuts(arguments.assignments, arguments, data);
  train_and_save(arguments, options, [&] { return finetune(model, data, assignments, options); });
}

}  // namespace dbn::cli
