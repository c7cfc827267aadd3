#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace dbn::cli {
namespace {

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

void train_and_save(const Arguments& arguments, TrainOptions options,
                    FunctionRef<AnyModel(TrainOptions&&)> make_model) {
  const std::filesystem::path checkpoint = options.checkpoint;
  const Runtime runtime = options.runtime;
  stop_on_signals();
  try {
    const AnyModel model = make_model(std::move(options));
    if (!runtime.team->leads()) return;
    if (!arguments.output.empty()) {
      std::visit([&](const auto& trained) { trained.save(arguments.output); }, model);
      runtime.observer->note("wrote " + arguments.output.string());
    }
    if (arguments.folds > 0) write_text({}, summarise(*cross_validation(std::get<Model>(model))));
  } catch (const Interrupted&) {
    if (checkpoint.empty()) throw;
    throw Interrupted("training was stopped; the same command with --resume goes on from " +
                      checkpoint.string());
  }
  if (!checkpoint.empty()) std::filesystem::remove(checkpoint);
}

void start_from_description(const Arguments& arguments, const Runtime& runtime,
                            decltype(train) procedure) {
  require_output(arguments);
  const Description written = Description::read(arguments.description).with(arguments.assignments);
  Data data = read_data(arguments, arguments.data, arguments.labels, written.settings().data.target,
                        *runtime.observer);
  const Description description = written.with(shortcuts(arguments, data));
  train_and_save(arguments, options_for(arguments, runtime, data),
                 [&](TrainOptions options) -> AnyModel {
                   if (Recommender::suits(description)) {
                     return Recommender::train(description, data, options);
                   }
                   return procedure(description, std::move(data), std::move(options));
                 });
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
  Data data = read_data(arguments, model);
  std::vector<std::string> assignments = arguments.assignments;
  std::ranges::copy(shortcuts(arguments, data), std::back_inserter(assignments));
  train_and_save(arguments, options_for(arguments, runtime, data),
                 [&](const TrainOptions& options) {
                   return finetune(model, std::move(data), assignments, options);
                 });
}

}  // namespace dbn::cli
