#include <dbn/detail/trainer.hpp>

#include <fmt/format.h>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/finetune/finetune.hpp>
#include <dbn/graph/stuck_units.hpp>
#include <dbn/layers/deep/methods.hpp>

namespace dbn::detail {
namespace {

void report_stuck_units(const Graph& graph, const Tensors& tensors, Index vertex,
                        const EncodedRows& rows, const char* section, Observer& observer) {
  if (!role<HiddenLayer>(*graph[vertex].layer)->feedforward()) return;
  const StuckUnits stuck(graph, tensors, vertex, rows);
  if (!stuck.most()) return;
  observer.warn(fmt::format(
      "{0} of the {1} of layer {2} are stuck after {3}: they give the same output for every row; "
      "if the rows differ, try a lower {3}.rate",
      stuck.count, count_of(stuck.of, "unit"), quote(graph[vertex].name), section));
}

Tensors pretrain_layers(const Graph& graph, const EncodedRows& rows, const Data& data,
                        const Monitor& monitor) {
  const EncodedTargets targets =
      graph.target_reader() ? encode_targets(graph.schema(), data) : EncodedTargets();
  const RandomKey key = RandomKey(graph.description().settings().seed) / "pretrain";
  Tensors tensors;
  for (const Index vertex : graph.hidden()) {
    const std::string& name = graph[vertex].name;
    nest(tensors, "", monitor.checkpoint.step("pretrain " + name, [&] {
      return role<HiddenLayer>(*graph[vertex].layer)
          ->pretrain({graph, vertex, tensors, rows,
                      training_precision(graph.description().settings()), key / name, monitor,
                      &targets});
    }));
    report_stuck_units(graph, tensors, vertex, rows, "pretrain", monitor.observer);
  }
  return tensors;
}

// To an autoencoder all rows are labelled, and of one class.
EncodedTargets targets_of(const Graph& graph, const Data& data, const EncodedRows& rows) {
  if (graph.head() || graph.target_reader()) return encode_targets(graph.schema(), data);
  return {row_range(0, rows.rows()), std::vector<Index>(rows.rows())};
}

Tensors run_backprop(const Graph& graph, Tensors start, const Examples& training,
                     const std::optional<Data>& valid, const Monitor& monitor) {
  EncodedRows valid_rows;
  EncodedTargets valid_targets;
  std::optional<Examples> validation;
  if (valid) {
    const Data counted = valid->counted();
    valid_rows = {graph.schema(), {&counted, 1}, monitor.observer};
    valid_targets = targets_of(graph, counted, valid_rows);
    validation.emplace(Examples{valid_rows, valid_targets, valid_targets.labelled});
  }
  Tensors tuned = monitor.checkpoint.step("finetune", [&] {
    return finetune_graph(graph, std::move(start),
                          training_precision(graph.description().settings()), training, validation,
                          monitor);
  });
  for (const Index vertex : graph.hidden()) {
    report_stuck_units(graph, tuned, vertex, training.inputs, "finetune", monitor.observer);
  }
  return tuned;
}

}  // namespace

std::vector<Data> all_parts(const Data& data, const TrainOptions& options) {
  if (data.rows() == 0) throw InputError(data.table.source() + " has no rows");
  std::vector<Data> parts{data};
  for (const Data& part : options.unlabelled) parts.push_back(part.counted());
  return parts;
}

UnitLibrary library_for(const Description& description, const Runtime& runtime) {
  std::vector<std::filesystem::path> folders = description.plugin_folders();
  folders.insert(folders.end(), runtime.plugin_path.begin(), runtime.plugin_path.end());
  return UnitLibrary(folders);
}

Graph fit_graph(const Description& description, std::span<const Data> parts, bool with_head,
                const Runtime& runtime) {
  const UnitLibrary library = library_for(description, runtime);
  const DataSettings& settings = description.settings().data;
  Schema schema =
      Schema::fit(parts, settings, input_requests(description, library), *runtime.observer);
  if (const Task task = description.task(with_head); task != Task::none) {
    schema.fit_target(parts.front(), settings.target, task, *runtime.observer);
  }
  Graph graph(description, std::move(schema), library);
  std::vector<std::string> layers;
  for (const Vertex& vertex : graph.vertices()) {
    layers.push_back(
        fmt::format("{} ({} {})", vertex.name, vertex.units.width, vertex.units.type.name()));
  }
  runtime.observer->note("layers: " + list_of(layers, 12));
  return graph;
}

Precision training_precision(const Settings& settings) {
  const bool narrow = settings.precision != Settings::Arithmetic::f32;
  return narrow && is_native(Precision::bf16) ? Precision::bf16 : Precision::f32;
}

Tensors finetune_stages(const Graph& graph, Tensors tensors, const EncodedRows& rows,
                        const Data& data, const std::optional<Data>& valid,
                        const Monitor& monitor) {
  const Settings& settings = graph.description().settings();
  const EncodedTargets targets = targets_of(graph, data, rows);
  std::map<Stage, Tensors> stages;
  for (const Stage stage : all_stages) stages[stage] = unnest(tensors, stage_prefix(stage));
  const auto task_on = [&](Stage stage) {
    return Pretraining{graph,
                       graph.hidden().back(),
                       stages[stage],
                       rows,
                       training_precision(settings),
                       RandomKey(settings.seed) / "joint",
                       monitor,
                       &targets};
  };
  if (settings.finetune.joint()) {
    const Stage stage =
        settings.finetune.method == FinetuneSettings::Method::dbm ? Stage::dbm : Stage::up_down;
    stages[stage] = monitor.checkpoint.step(stage_name(stage), [&] {
      return (stage == Stage::dbm ? train_dbm : train_up_down)(task_on(Stage::pretrained));
    });
  }
  if (!graph.outputs().empty()) {
    Tensors start = stages[Stage::up_down];
    if (!stages[Stage::dbm].empty()) start = unfold_dbm(task_on(Stage::dbm));
    if (start.empty()) start = unroll_stack(graph, stages[Stage::pretrained]);
    stages[Stage::finetuned] =
        run_backprop(graph, std::move(start), {rows, targets, targets.labelled}, valid, monitor);
  }
  for (auto& [stage, own] : stages) nest(tensors, stage_prefix(stage), std::move(own));
  return tensors;
}

Tensors train_stages(const Graph& graph, const EncodedRows& rows, const Data& data, bool finetunes,
                     const std::optional<Data>& valid, const Monitor& monitor) {
  Tensors tensors;
  nest(tensors, stage_prefix(Stage::pretrained), pretrain_layers(graph, rows, data, monitor));
  if (finetunes) return finetune_stages(graph, std::move(tensors), rows, data, valid, monitor);
  return tensors;
}

Checkpoint open_checkpoint(const TrainOptions& options, std::function<std::string()> fingerprint) {
  if (options.checkpoint.empty()) return {};
  check_writable(options.checkpoint);
  Checkpoint checkpoint(options.checkpoint, std::move(fingerprint));
  Observer& observer = *options.runtime.observer;
  const std::string path = options.checkpoint.string();
  if (!std::filesystem::exists(options.checkpoint)) {
    if (options.resume) observer.note("there is no " + path + ", so training starts afresh");
  } else if (options.resume) {
    checkpoint.resume();
    observer.note("resuming from " + path);
  } else {
    observer.warn(path +
                  " holds an unfinished run, which this one replaces; --resume continues it");
  }
  return checkpoint;
}

}  // namespace dbn::detail
