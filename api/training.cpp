#include <dbn/training.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/fingerprint.hpp>
#include <dbn/detail/folds.hpp>
#include <dbn/detail/methods.hpp>
#include <dbn/detail/trainer.hpp>
#include <dbn/evaluation.hpp>
#include <dbn/finetune/examples.hpp>
#include <dbn/layers/rbm/rbm.hpp>

namespace dbn {
namespace {

const std::string folds_record = "cross_validation";

void check_memory(const Graph& graph) {
  constexpr double bytes_a_weight = 28;  // its start, master, moments, packed copies and result
  const double memory = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  double needed = 0;
  for (const Vertex& vertex : graph.vertices()) {
    for (const Index parent : vertex.parents)
      needed += bytes_a_weight * graph[parent].units.width * vertex.units.width;
    if (needed <= memory) continue;
    vertex.layer->where.fail(
        fmt::format("with {}, training needs about {:.0f} GB, but this machine has {:.0f} GB",
                    quote(vertex.name), needed / 1e9, memory / 1e9));
  }
}

// For a net without a head. Fine-tuning has its own comparison with a baseline.
void check_pretrained(const Model& model, const Data& data) {
  const Graph& graph = model.graph();
  // A client's own kind of layer need not be one that passes down.
  const auto was_trained = [&](Index vertex) {
    const Tensors& tensors = model.tensors(Stage::pretrained);
    const std::string visible =
        Rbm::visible_prefix(graph[vertex], graph[graph[vertex].parents.front()]);
    return tensors.contains(graph[vertex].prefix() + "curve/loss") &&
           tensors.contains(visible + "bias");
  };
  if (graph.description().head() != nullptr || !std::ranges::all_of(graph.hidden(), was_trained))
    return;
  const std::vector<Index> candidates = model.can_predict()
                                            ? encode_targets(graph.schema(), data).labelled
                                            : row_range(0, data.rows());
  const std::vector<Index> rows = spread_over(candidates, 200);
  const Evaluation found = evaluate(Model(model, {model.runtime().threads}), data.select(rows));
  const Score loss = found.log_loss ? *found.log_loss : *found.reconstruction_error;
  if (loss.value <= 0.98 * loss.baseline) return;
  model.runtime().observer->warn(
      fmt::format("the model {} its training rows hardly better, or no better, than the baseline "
                  "that ignores the inputs (loss {:.3g} against {:.3g}); the columns may be "
                  "independent, or other settings may suit them",
                  found.log_loss ? "classifies" : "reconstructs", loss.value, loss.baseline));
}

void check_folds(const Model& model) {
  const std::optional<CrossValidation> folds = cross_validation(model);
  if (!folds) return;
  const double gain = std::reduce(folds->scores.begin(), folds->scores.end()) -
                      std::reduce(folds->baselines.begin(), folds->baselines.end());
  if ((model.classes().empty() ? -gain : gain) > 0) return;
  model.runtime().observer->warn(
      "over the folds, the model is no better than the baseline that ignores the inputs");
}

// What would otherwise fail only after hours of pretraining.
void check_before_training(const Graph& graph, bool finetunes, const TrainOptions& options) {
  const Settings& settings = graph.description().settings();
  if (settings.precision == Settings::Arithmetic::bf16 && !is_native(Precision::bf16)) {
    options.runtime.observer->note("this CPU has no bf16, so training uses f32");
  }
  if (settings.precision == Settings::Arithmetic::int8 && !is_native(Precision::int8)) {
    options.runtime.observer->note("this CPU has no int8, so training uses f32");
  }
  check_memory(graph);
  detail::check_method(graph);
  if (!finetunes || graph.outputs().empty()) {
    if (options.valid)
      throw InputError("validation rows serve backprop, which this run does not have");
    return;
  }
  class_weights(settings.finetune.class_weights, graph.schema().target());
  if (!options.valid) return;
  const EncodedRows rows(graph.schema(), {&*options.valid, 1}, Observer::silent());
  if (graph.head() && encode_targets(graph.schema(), *options.valid).labelled.empty()) {
    throw InputError("no row of " + options.valid->table.source() + " has a target");
  }
}

Description ignoring(const Description& description, const std::string& column) {
  if (column.empty()) return description;
  std::vector<std::string> ignored = description.settings().data.ignore;
  ignored.push_back(column);
  return description.with("data.ignore", Node::list_of(ignored));
}

Model train_from_nothing(const Description& description, Data data, bool finetunes,
                         TrainOptions options) {
  data = data.counted();
  if (options.folds != 0 &&
      (options.folds < 2 || !finetunes || description.task(true) == Task::none)) {
    throw InputError("cross-validation needs two folds or more, and a net with a head");
  }
  Team& team = *options.runtime.team;
  if (options.folds != 0 && team.size() > 1)
    throw InputError("cross-validation runs in one process");
  if (options.folds == 0 && !options.group.empty()) throw InputError("a group column needs folds");
  if (!options.group.empty()) {
    for (const Data& part : detail::all_parts(data, options))
      part.table.texts(options.group);  // each must have it
  }
  std::optional<Model> model;
  with_threads(options.runtime.threads, [&] {
    std::vector<Data> parts = detail::all_parts(data, options);
    const Graph graph =
        detail::fit_graph(ignoring(detail::with_label_for_up_down(description), options.group),
                          parts, finetunes, options.runtime);
    check_before_training(graph, finetunes, options);
    Checkpoint checkpoint = detail::open_checkpoint(options, [&] {
      return detail::fingerprint(graph.pinned_description(), graph.schema().to_json(), {}, data,
                                 options);
    });
    const detail::TrainingRows rows(graph, parts, *options.runtime.observer, team);
    // So that only this process's share stays alive.
    data = parts.front();
    options.unlabelled.assign(parts.begin() + 1, parts.end());
    Tensors tensors;
    if (options.folds > 0)
      tensors[folds_record] = detail::score_folds(graph, data, options, checkpoint);
    tensors.merge(detail::train_stages(graph, rows, finetunes, options.valid,
                                       {*options.runtime.observer, checkpoint, team}));
    model.emplace(graph, std::move(tensors), options.runtime);
  });
  check_pretrained(*model, data);
  check_folds(*model);
  return *model;
}

}  // namespace

Model train(const Description& description, Data data, TrainOptions options) {
  return train_from_nothing(description, std::move(data), description.finetunes(),
                            std::move(options));
}

Model pretrain(const Description& description, Data data, TrainOptions options) {
  return train_from_nothing(description, std::move(data), false, std::move(options));
}

Model finetune(const Model& model, Data data, const std::vector<std::string>& assignments,
               const TrainOptions& options) {
  data = data.counted();
  Team& team = *options.runtime.team;
  if (options.folds != 0) throw InputError("folds belong to a run that includes pretraining");
  Observer& observer = *options.runtime.observer;
  const Description description = detail::for_finetuning(model, assignments);
  const FinetuneSettings& settings = description.settings().finetune;
  if (!options.unlabelled.empty() && settings.method == FinetuneSettings::Method::backprop &&
      settings.consistency == 0) {
    throw InputError("backprop learns from unlabelled rows only with finetune.consistency");
  }
  Schema schema = model.graph().schema();
  const Task task = description.task(true);
  if (!model.graph().target_reader()) {
    if (task != Task::none)
      schema.fit_target(data, description.settings().data.target, task, observer);
  } else if (const auto unseen = encode_targets(schema, data).unseen_classes; !unseen.empty()) {
    throw InputError("pretraining settled the classes, and never saw " + quote(unseen.front()));
  }
  const Graph graph(description, std::move(schema), model.graph().library());
  check_before_training(graph, true, options);

  Tensors tensors;
  with_threads(options.runtime.threads, [&] {
    Checkpoint checkpoint = detail::open_checkpoint(options, [&] {
      return detail::fingerprint(graph.pinned_description(), graph.schema().to_json(),
                                 detail::finetuning_start(model, graph, Observer::silent()), data,
                                 options);
    });
    std::vector<Data> parts = detail::all_parts(data, options);
    const detail::TrainingRows rows(graph, parts, observer, team);
    data = parts.front();  // so that only this process's share stays alive
    tensors = detail::finetune_stages(graph, detail::finetuning_start(model, graph, observer), rows,
                                      options.valid, {observer, checkpoint, team});
  });
  return {graph, std::move(tensors), options.runtime};
}

std::optional<CrossValidation> cross_validation(const Model& model) {
  const auto found = model.records().find(folds_record);
  if (found == model.records().end()) return std::nullopt;
  const Tensor& folds = tensor_of_shape(model.records(), folds_record, found->second.rows, 3);
  CrossValidation result{model.classes().empty() ? "rmse" : "accuracy"};
  for (Index fold = 0; fold < folds.rows; ++fold) {
    result.scores.push_back(folds(fold, 0));
    result.without_pretraining.push_back(folds(fold, 1));
    result.baselines.push_back(folds(fold, 2));
  }
  return result;
}

}  // namespace dbn
