#include <nlohmann/json.hpp>

#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "files.hpp"

namespace dbn::cli {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::string to_json(const Evaluation& evaluation) {
  Json json{{"rows", evaluation.rows}};
  for (const auto& [name, score] : evaluation.scores()) json[name] = score.value;
  for (const auto& [name, score] : evaluation.scores()) json["baseline"][name] = score.baseline;
  for (const ClassScore& one : evaluation.classes) {
    json["classes"].push_back({{"label", one.label},
                               {"rows", one.rows},
                               {"precision", or_null(one.precision)},
                               {"recall", or_null(one.recall)}});
  }
  if (!evaluation.confusion.empty()) json["confusion"] = evaluation.confusion;
  for (const TargetScore& one : evaluation.targets) {
    json["targets"].push_back({{"name", one.name}, {"rmse", one.rmse.value}, {"r2", one.r2.value}});
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

// The truth may stand under another name than it did in training.
Data with_target(const Data& data, const std::vector<std::string>& names) {
  std::vector<std::vector<std::string>> rows(data.rows());
  for (const std::string& name : names) {
    const std::vector<std::string> texts = data.table.texts(name);
    for (Index row = 0; row < data.rows(); ++row) rows[row].push_back(texts[row]);
  }
  return {data.table, Table::from_cells(names, rows)};
}

}  // namespace

void run_evaluate(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  Data data = read_data(arguments, model);
  const std::vector<std::string> target = column_list(arguments.target, data.table);
  if (!target.empty() && target != model.graph().schema().target().columns) {
    data = with_target(data, target);
  }
  const Evaluation evaluation = evaluate(model, data);
  write_text(arguments, arguments.json ? to_json(evaluation) : summarise(evaluation));
}

}  // namespace dbn::cli
