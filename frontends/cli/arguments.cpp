#include "arguments.hpp"

#include "command_line.hpp"
#include "commands.hpp"

namespace dbn::cli {
namespace {

const char* const text_file = "A file to write; by default standard output";
constexpr Index most = 1'000'000'000;

using Add = FunctionRef<CommandLine(const char* name, Arguments::Command run, const char* help)>;

void declare_training(Add add, Arguments& arguments) {
  CommandLine train = add("train", run_train, "Pretrain, unfold and fine-tune a net");
  train.description().data().training().unlabelled().validation();
  train.number("--folds", arguments.folds, 2, 1000, "Also score the whole run by cross-validation");
  train.text("--group", arguments.group, "COLUMN", "Rows that share its value stay in one fold");

  CommandLine pretrain = add("pretrain", run_pretrain, "Train the RBMs alone");
  pretrain.description().data().training().unlabelled();

  CommandLine finetune = add("finetune", run_finetune, "Fine-tune a pretrained model");
  finetune.model().data().training().unlabelled().validation();
}

void declare_results(Add add, Arguments& arguments) {
  CommandLine predict = add("predict", run_predict, "Predict the target of each row");
  predict.model().data().results();
  predict.flag("--proba", arguments.probabilities, "Add the probability of each class");

  CommandLine evaluate = add("evaluate", run_evaluate, "Score a model on some rows");
  evaluate.model().data().output(text_file).flag("--json", arguments.json, "Write JSON");
  evaluate.flag("--likelihood", arguments.likelihood, "Measure the RBMs' log-likelihood instead");
  evaluate.flag("--pseudo-likelihood", arguments.pseudo_likelihood, "Or the pseudo-likelihood");
  evaluate.number("--temperatures", arguments.measuring.temperatures, 1, most, "Steps of AIS");
  evaluate.number("--chains", arguments.measuring.chains, 2, 100'000, "Runs of AIS");
  evaluate.number("--sampled-rows", arguments.measuring.sampled_rows, 1, 100'000,
                  "For reverse AIS, and for counts");

  TransformOptions& options = arguments.transform;
  CommandLine transform = add("transform", run_transform, "Write a layer's features");
  transform.model().data().results().text("--layer", options.layer, "NAME",
                                          "By default the last rbm");
  std::map<std::string, Stage> stages;
  for (const Stage stage : all_stages) stages[stage_name(stage)] = stage;
  transform.choice("--stage", options.stage, stages, "By default the latest");
  const std::map<std::string, Precision> precisions{
      {"f32", Precision::f32}, {"bf16", Precision::bf16}, {"int8", Precision::int8}};
  transform.choice("--precision", options.precision, precisions,
                   "By default f32; bf16 and int8 are faster, and good to about two digits");

  CommandLine reconstruct = add("reconstruct", run_reconstruct, "Pass rows up and back down");
  reconstruct.model().data().results();

  CommandLine score =
      add("score", run_score, "Give each row's free energy and reconstruction error");
  score.model().data().results().text("--layer", options.layer, "NAME", "By default the first rbm");
}

void declare_generation(Add add, Arguments& arguments) {
  const char* const rows_file =
      "A .csv, .tsv, .npy or .png file; by default CSV on standard output";
  CommandLine sample = add("sample", run_sample, "Draw new rows");
  sample.model().seed().output(rows_file).number("-n", arguments.count, 1, most,
                                                 "How many; by default 100");
  sample.texts("--given", arguments.given, "COLUMN=VALUE", "Hold a column fixed");
  sample.text("--class", arguments.given_class, "CLASS", "Hold the class fixed");
  sample.number("--steps", arguments.steps, 1, most, "Gibbs steps; by default 1,000");
  sample.number("--length", arguments.sampling.length, 1, 10'000'000,
                "The total of a row of counts");
  sample.real("--temperature", arguments.sampling.temperature,
              "Above 1 gives wilder rows, and below 1 likelier ones");
  sample.flag("--means", arguments.sampling.means, "Give the last step's means, as a picture does");

  CommandLine impute = add("impute", run_impute, "Fill empty cells");
  impute.model().data().output(rows_file).number("--steps", arguments.steps, 1, most,
                                                 "Gibbs steps; by default 500");

  CommandLine recommend = add("recommend", run_recommend, "Give users their best unseen items");
  recommend.model().data().output("A .csv or .tsv file; by default standard output");
  recommend.number("-n,--top", arguments.count, 1, most, "Items for each user; by default 10");
}

void declare_annealing(Add add, Arguments& arguments) {
  AnnealOptions& options = arguments.annealing;
  CommandLine anneal =
      add("anneal", run_anneal, "Find a low state of a QUBO, Ising or cut problem");
  anneal.text("PROBLEM", arguments.data, "", "Lines of 'i j weight', gzipped or not")->required();
  const std::map<std::string, ProblemFormat> formats{{"qubo", ProblemFormat::qubo},
                                                     {"ising", ProblemFormat::ising},
                                                     {"maxcut", ProblemFormat::maxcut}};
  anneal.choice("--format", arguments.format, formats, "What the lines mean; by default qubo");
  const std::map<std::string, AnnealMethod> methods{{"annealing", AnnealMethod::annealing},
                                                    {"tempering", AnnealMethod::tempering}};
  anneal.choice("--method", options.method, methods, "By default annealing");
  anneal.number("--sweeps", options.sweeps, 1, most, "Flips offered to each variable");
  anneal.number("--replicas", options.replicas, 1, AnnealOptions::most_replicas,
                "States that search side by side");
  anneal.real("--hot", options.hot, "The highest temperature, in units of the energy");
  anneal.real("--cold", options.cold, "The lowest");
  anneal.seed().encoding().output(text_file).flag("--json", arguments.json, "Write JSON");
}

void declare_tools(Add add, Arguments& arguments) {
  add("init", run_init, "Write a description that suits the data").data().output(text_file);

  CommandLine inspect = add("inspect", run_inspect, "Show what a model holds");
  inspect.model().names().output(text_file).number("--top", arguments.count, 1, 1000,
                                                   "List each unit's strongest columns instead");

  CommandLine report =
      add("report", run_report, "Show a model, and how it does on data, as a web page");
  report.model().data("DATA", false).names().output("An .html file; by default standard output");

  CommandLine exporter = add("export", run_export, "Write the weights as .npy files");
  exporter.model().text("-o,--output", arguments.folder, "DIR",
                        "A new folder; by default MODEL-weights");

  CommandLine importer = add("import", run_import, "Make a model from .npy files");
  importer.description().text("DIR", arguments.folder, "", "As export writes it")->required();
  importer.data("--data", false).texts("--set", arguments.assignments, "KEY=VALUE", "Change a key");
  importer.text("-o,--output", arguments.output, "FILE", "The model file to write")->required();

  add("keys", run_keys, "List every key of a description").output(text_file);
  CommandLine plugins = add("plugins", run_plugins, "List the unit types");
  plugins.flag("--check", arguments.check, "Hold each against its own mathematics");
  plugins.texts("UNIT", arguments.units, "", "Only these")->allow_extra_args();
}

}  // namespace

Arguments parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  CLI::App app("Deepbelief: deep belief networks. See 'dbn COMMAND --help'.", "dbn");
  app.set_version_flag("--version", "dbn " DBN_VERSION);
  app.require_subcommand(1);
  const auto add = [&](const char* name, Arguments::Command run, const char* help) {
    return CommandLine(app, arguments, name, run, help);
  };
  for (const auto declare :
       {declare_training, declare_results, declare_generation, declare_annealing, declare_tools})
    declare(add, arguments);

  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  if (count > 1 && words[1][0] != '-' && std::ranges::count(commands, words[1]) == 0) {
    throw InputError("unknown command " + quote(words[1]) + "; " + suggest(words[1], commands));
  }
  try {
    app.parse(count, words);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return {};
  } catch (const CLI::ParseError& error) {
    if (count == 1) throw InputError("a command is needed\n\n" + app.help());
    const std::string command = words[1];
    if ((command == "train" || command == "pretrain") &&
        dynamic_cast<const CLI::RequiredError*>(&error) != nullptr) {
      throw InputError(
          "a description comes first, and then the data: 'dbn " + command +
          " net.yaml DATA -o MODEL'. To get one, run 'dbn init DATA --target COLUMN -o net.yaml'");
    }
    throw InputError(std::string(error.what()) + "; see --help");
  }
  return arguments;
}

}  // namespace dbn::cli
