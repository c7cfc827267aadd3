#include <algorithm>

#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "inputs.hpp"
#include "result_writer.hpp"

namespace dbn::cli {
namespace {

/// Either side of COLUMN=VALUE may hold an equals sign itself, as in income=<=50K.
std::size_t end_of_name(const std::string& cell, const std::vector<std::string>& columns) {
  const std::size_t first = cell.find('=');
  if (first == std::string::npos) throw InputError("--given takes COLUMN=VALUE");
  std::size_t equals = cell.rfind('=');
  while (equals > first && std::ranges::count(columns, cell.substr(0, equals)) == 0) {
    equals = cell.rfind('=', equals - 1);
  }
  return equals;
}

}  // namespace

void run_sample(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  SampleOptions options = arguments.sampling;
  options.rows = arguments.count.value_or(options.rows);
  options.steps = arguments.steps.value_or(options.steps);
  options.seed = arguments.seed.value_or(options.seed);
  options.means = options.means || wants_picture(arguments);
  for (const std::string& cell : arguments.given) {
    const std::size_t equals = end_of_name(cell, model.graph().schema().table_columns());
    options.given[cell.substr(0, equals)] = cell.substr(equals + 1);
  }
  if (!arguments.given_class.empty()) options.given[model.label_column()] = arguments.given_class;
  write_rows(arguments, model, nullptr, sample(model, options));
}

void run_impute(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  ImputeOptions options;
  options.steps = arguments.steps.value_or(options.steps);
  options.seed = arguments.seed.value_or(options.seed);
  write_rows(arguments, model, nullptr, impute(model, read_data(arguments, model), options));
}

void run_recommend(const Arguments& arguments, const Runtime& runtime) {
  const Recommender recommender = Recommender::load(arguments.model, runtime);
  write_columns(
      arguments, nullptr,
      recommender.recommend(read_ratings(arguments, runtime), arguments.count.value_or(10)));
}

}  // namespace dbn::cli
