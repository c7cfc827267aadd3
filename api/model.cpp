#include <dbn/model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <tuple>

#include <dbn/base/error.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/decoding.hpp>
#include <dbn/detail/modelled_data.hpp>
#include <dbn/detail/sharing.hpp>
#include <dbn/graph/net.hpp>
#include <dbn/recommender.hpp>
#include <dbn/spec/yaml.hpp>
#include <dbn/store/archive.hpp>

namespace dbn {
namespace {

Graph graph_of(Archive& archive, const std::string& source, const Runtime& runtime) {
  if (Recommender::is_in(archive)) {
    throw InputError(source + " is a recommender, which can predict, evaluate and recommend");
  }
  if (!archive.texts.contains("description") || !archive.texts.contains("schema")) {
    throw InputError(source + " is a checkpoint, not a model; train with --resume to finish");
  }
  // Plugins come from the caller's folders alone, whatever the file says.
  return {Description::stored(archive.texts["description"], source),
          Schema::from_json(archive.texts["schema"]), UnitLibrary(runtime.plugin_path)};
}

Archive archive_of(const Model& model) {
  Archive archive{.texts = {{"description", to_yaml(model.graph().pinned_description())},
                            {"schema", model.graph().schema().to_json()}},
                  .tensors = model.records()};
  for (const Stage stage : all_stages) {
    nest(archive.tensors, stage_prefix(stage), model.tensors(stage));
  }
  return archive;
}

}  // namespace

struct Model::Contents {
  Graph graph;
  std::map<Stage, Tensors> stages;
  Tensors records;
  std::mutex nets_mutex;
  std::map<std::tuple<Stage, Index, Precision>, Net> nets;

  Contents(Graph fitted, Tensors tensors) : graph(std::move(fitted)), records(std::move(tensors)) {
    for (const Stage stage : all_stages) stages[stage] = unnest(records, stage_prefix(stage));
  }
};

Model::Model(Graph graph, Tensors tensors, Runtime runtime)
    : contents_(std::make_shared<Contents>(std::move(graph), std::move(tensors))),
      runtime_(std::move(runtime)) {}

Model Model::from_archive(Archive archive, const std::string& source, Runtime runtime) {
  Graph graph = graph_of(archive, source, runtime);
  return {std::move(graph), std::move(archive.tensors), std::move(runtime)};
}

Model Model::load(const std::filesystem::path& path, Runtime runtime) {
  return from_archive(load_archive(path), path.string(), std::move(runtime));
}

Model Model::from_bytes(std::string_view bytes, Runtime runtime) {
  const std::string source = "the model";
  return from_archive(archive_from_bytes(bytes, source), source, std::move(runtime));
}

void Model::save(const std::filesystem::path& path) const { save_archive(archive_of(*this), path); }

std::string Model::to_bytes() const { return archive_to_bytes(archive_of(*this)); }

const Graph& Model::graph() const { return contents_->graph; }

const Tensors& Model::records() const { return contents_->records; }

const Tensors& Model::tensors(Stage stage) const { return contents_->stages.at(stage); }

Stage Model::generative_stage() const {
  if (has(Stage::dbm)) return Stage::dbm;
  return has(Stage::up_down) ? Stage::up_down : Stage::pretrained;
}

const Net& Model::net(Stage stage, Index output, Precision precision) const {
  precision = native_or_f32(precision);
  const std::scoped_lock lock(contents_->nets_mutex);
  return contents_->nets
      .try_emplace({stage, output, precision}, graph(), tensors(stage), std::span(&output, 1),
                   precision)
      .first->second;
}

std::vector<std::string> Model::target_names() const {
  const Target& target = graph().schema().target();
  std::vector<std::string> names = target.columns;
  while (names.size() < target.means.size()) names.push_back(std::to_string(names.size() + 1));
  return names;
}

std::string Model::label_column() const { return detail::label_column(graph().schema().target()); }

bool Model::can_predict() const {
  return has(Stage::finetuned) ? graph().head().has_value() : graph().target_reader().has_value();
}

Predictions Model::predict(const Data& data) const {
  if (!can_predict()) {
    throw InputError(
        "the model is not fine-tuned with a head, so it cannot predict; it can transform");
  }
  Tensor output = has(Stage::finetuned) ? transform(data, {.layer = graph()[*graph().head()].name})
                                        : detail::label_probabilities(*this, data);
  const Target& target = graph().schema().target();
  Predictions predictions;
  if (graph().schema().task() == Task::classification) {
    predictions.labels = detail::likeliest_classes(target, output);
    predictions.probabilities = std::move(output);
    return predictions;
  }
  for (Index t = 0; t < output.columns; ++t) {
    std::vector<double>& values = predictions.values.emplace_back(output.rows);
    for (Index r = 0; r < output.rows; ++r) {
      values[r] = target.decode(t, output(r, t));
    }
  }
  return predictions;
}

const Vertex& Model::transformed_layer(const TransformOptions& options) const {
  if (!options.layer.empty()) return graph()[graph().find(options.layer)];
  if (graph().hidden().empty()) throw InputError("the model has no hidden layer");
  return graph()[graph().hidden().back()];
}

Stage Model::stage_for(const TransformOptions& options) const {
  const Stage stage =
      options.stage.value_or(has(Stage::finetuned) ? Stage::finetuned : generative_stage());
  if (stage == Stage::finetuned && !has(stage)) throw InputError("the model is not fine-tuned");
  if (stage != Stage::pretrained && !has(stage))
    throw InputError("the model has no " + stage_name(stage) + " stage");
  const Vertex& layer = transformed_layer(options);
  if (stage != Stage::finetuned && !layer.block && role<HiddenLayer>(*layer.layer) == nullptr) {
    throw InputError(fmt::format("the {} belongs to the fine-tuned stage alone",
                                 layer.decodes ? "decoder" : "head"));
  }
  return stage;
}

bool Model::is_feedforward(const TransformOptions& options) const {
  const Stage stage = stage_for(options);
  const auto* hidden = role<HiddenLayer>(*transformed_layer(options).layer);
  if (hidden == nullptr || stage == Stage::finetuned) return true;
  return stage != Stage::dbm && hidden->feedforward();
}

void Model::with_features(const Data& data, const TransformOptions& options,
                          FunctionRef<void(Features)> use) const {
  const Index output = graph().find(transformed_layer(options).name);
  detail::require_same(*runtime_.team, std::to_string(data.rows()), "rows");
  const auto use_together = [&](Features compute) {
    use([&](std::span<const Index> some, Tensor& features) {
      detail::compute_together(*runtime_.team, some, graph()[output].units.width, compute,
                               features);
    });
  };
  with_threads(runtime_.threads, [&] {
    const EncodedRows rows(graph().schema(), {&data, 1}, *runtime_.observer);
    if (is_feedforward(options)) {
      const Net& packed = net(stage_for(options), output, options.precision);
      return use_together([&](std::span<const Index> some, Tensor& features) {
        compute_outputs(packed, output, rows, some, features);
      });
    }
    const detail::ModelledData modelled(*this, rows, stage_for(options), options.precision);
    use_together([&](std::span<const Index> some, Tensor& features) {
      features = Tensor(0, graph()[output].units.width);
      modelled.for_each_chunk(some, [&](std::span<const Index> /*chunk*/, Values& values) {
        modelled.density->infer(values);
        append_rows(features, values.at(output));
      });
    });
  });
}

Tensor Model::transform(const Data& data, const TransformOptions& options) const {
  Tensor features;
  transform_into(data, options, features);
  return features;
}

void Model::transform_into(const Data& data, const TransformOptions& options,
                           Tensor& features) const {
  with_features(data, options,
                [&](Features compute) { compute(row_range(0, data.rows()), features); });
}

void Model::transform(const Data& data, const TransformOptions& options,
                      FunctionRef<void(const Tensor&)> take) const {
  with_features(data, options, [&](Features compute) {
    Tensor values;
    for_each_chunk(data.rows(), transformed_layer(options).units.width,
                   [&](std::span<const Index> chunk) {
                     compute(chunk, values);
                     take(values);
                   });
  });
}

}  // namespace dbn
