#include <fmt/format.h>

#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "inputs.hpp"
#include "result_writer.hpp"

namespace dbn::cli {
namespace {

void write_predictions(const Arguments& arguments, const Model& model) {
  const Data data = read_data(arguments, model);
  const Predictions predictions = model.predict(data);
  if (!model.runtime().team->leads()) return;
  std::vector<std::string> names{"prediction"};
  std::vector<ColumnBlock> blocks;
  if (!model.classes().empty()) blocks.emplace_back(std::span(predictions.labels));
  for (const auto& values : predictions.values) blocks.emplace_back(std::span(values));
  if (blocks.size() > 1) {
    names = model.target_names();
    for (std::string& name : names) name.insert(0, "prediction_");
  }
  if (arguments.probabilities) {
    names.insert(names.end(), model.classes().begin(), model.classes().end());
    blocks.emplace_back(&predictions.probabilities);
  }
  ResultWriter writer(arguments, &data, names, data.rows());
  writer.write(blocks, data.rows());
  writer.finish();
}

}  // namespace

void run_predict(const Arguments& arguments, const Runtime& runtime) {
  const AnyModel any = load_any(arguments.model, runtime);
  const Model* model = std::get_if<Model>(&any);
  if (arguments.probabilities && (model == nullptr || model->classes().empty())) {
    throw InputError("--proba needs a classifier");
  }
  if (model != nullptr) return write_predictions(arguments, *model);
  if (!runtime.team->leads()) return;
  const Data pairs = read_ratings(arguments, runtime);
  write_columns(arguments, &pairs, {{"prediction"}, {std::get<Recommender>(any).predict(pairs)}});
}

void run_transform(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  const Vertex& layer = model.transformed_layer(arguments.transform);
  const Data data = read_data(arguments, model);
  if (!runtime.team->leads()) {
    return model.transform(data, arguments.transform, [](const Tensor&) {});
  }
  std::vector<std::string> names;
  for (Index unit = 1; unit <= layer.units.width; ++unit) {
    names.push_back(fmt::format("{}_{}", layer.name, unit));
  }
  ResultWriter writer(arguments, &data, names, data.rows());
  model.transform(data, arguments.transform,
                  [&](const Tensor& features) { writer.write({&features}, features.rows); });
  writer.finish();
}

void run_reconstruct(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  const Data data = read_data(arguments, model);
  write_rows(arguments, model, &data, reconstruct(model, data));
}

void run_score(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  const Data data = read_data(arguments, model);
  write_columns(arguments, &data, score(model, data, arguments.transform.layer));
}

}  // namespace dbn::cli
