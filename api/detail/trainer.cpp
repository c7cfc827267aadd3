#include <dbn/detail/trainer.hpp>

#include <fmt/format.h>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/detail/sharing.hpp>
#include <dbn/finetune/finetune.hpp>
#include <dbn/graph/dense_layer.hpp>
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

// Where docs/performance.md finds it as good as f32: states in [0, 1] on both sides, and enough
// weights for their rounding errors to average out.
bool int8_is_harmless(const Graph& graph, Index vertex) {
  constexpr Index least_weights = 1 << 14;
  Index inputs = 0;
  for (const Index parent : graph[vertex].parents) inputs += graph[parent].units.width;
  if (inputs * graph[vertex].units.width < least_weights) return false;
  const auto fits = [&](Index side) {
    return signal_precision(graph, side, Precision::int8) == Precision::int8;
  };
  return fits(vertex) && std::ranges::all_of(graph[vertex].parents, fits);
}

Tensors pretrain_layers(const Graph& graph, const TrainingRows& rows, const Monitor& monitor) {
  const RandomKey key = RandomKey(graph.description().settings().seed) / "pretrain";
  Tensors tensors;
  for (const Index vertex : graph.hidden()) {
    const std::string& name = graph[vertex].name;
    nest(tensors, "", monitor.checkpoint.step("pretrain " + name, [&] {
      return role<HiddenLayer>(*graph[vertex].layer)
          ->pretrain({graph, vertex, tensors, rows.inputs, layer_precision(graph, {&vertex, 1}),
                      key / name, monitor, &rows.targets});
    }));
    report_stuck_units(graph, tensors, vertex, rows.inputs, "pretrain", monitor.observer);
  }
  return tensors;
}

// Of itself, int8 serves classifiers alone. A regressor or a decoder has to be right to more
// digits.
Precision backprop_precision(const Graph& graph) {
  const Settings& settings = graph.description().settings();
  const bool may_round =
      settings.precision == Settings::Arithmetic::int8 ||
      (graph.head() && graph.schema().task() == Task::classification && !graph.hidden().empty());
  return may_round ? layer_precision(graph, graph.hidden()) : training_precision(settings);
}

Tensors run_backprop(const Graph& graph, Tensors start, const Examples& training,
                     const std::optional<Data>& valid, const Monitor& monitor) {
  std::optional<TrainingRows> checked;
  std::optional<Examples> validation;
  if (valid) {
    Data counted = valid->counted();
    checked.emplace(graph, std::span(&counted, 1), monitor.observer);
    validation.emplace(Examples{checked->inputs, checked->targets, checked->targets.labelled});
  }
  Tensors tuned = monitor.checkpoint.step("finetune", [&] {
    return finetune_graph(graph, std::move(start), backprop_precision(graph), training, validation,
                          monitor);
  });
  for (const Index vertex : graph.hidden()) {
    report_stuck_units(graph, tuned, vertex, training.inputs, "finetune", monitor.observer);
  }
  return tuned;
}

}  // namespace

std::vector<Data> all_parts(const Data& data, const TrainOptions& options) {
  data.require_rows();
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
  return settings.precision == Settings::Arithmetic::f32 ? Precision::f32
                                                         : native_or_f32(Precision::bf16);
}

Precision layer_precision(const Graph& graph, std::span<const Index> vertices) {
  const Settings& settings = graph.description().settings();
  const auto suits_int8 = [&](Index vertex) {
    if (!role<HiddenLayer>(*graph[vertex].layer)->takes_int8()) return false;
    return settings.precision == Settings::Arithmetic::int8 ||
           (settings.precision == Settings::Arithmetic::automatic &&
            int8_is_harmless(graph, vertex));
  };
  return is_native(Precision::int8) && std::ranges::all_of(vertices, suits_int8)
             ? Precision::int8
             : training_precision(settings);
}

TrainingRows::TrainingRows(const Graph& graph, std::span<Data> parts, Observer& observer,
                           const Team& team)
    : inputs(graph.schema(), parts, observer) {
  if (graph.head() || graph.target_reader()) {
    targets = encode_targets(graph.schema(), parts.front());
  } else if (!graph.outputs().empty()) {
    targets = {row_range(0, inputs.rows()), std::vector<Index>(inputs.rows())};
  }
  if (team.size() == 1) return;
  keep_own_rows(parts, team);
  inputs = {graph.schema(), parts, Observer::silent()};
}

Tensors finetune_stages(const Graph& graph, Tensors tensors, const TrainingRows& rows,
                        const std::optional<Data>& valid, const Monitor& monitor) {
  const Settings& settings = graph.description().settings();
  std::map<Stage, Tensors> stages;
  for (const Stage stage : all_stages) stages[stage] = unnest(tensors, stage_prefix(stage));
  const auto task_on = [&](Stage stage) {
    return Pretraining{graph,
                       graph.hidden().back(),
                       stages[stage],
                       rows.inputs,
                       training_precision(settings),
                       RandomKey(settings.seed) / "joint",
                       monitor,
                       &rows.targets};
  };
  if (settings.finetune.joint()) {
    const Stage stage =
        settings.finetune.method == FinetuneSettings::Method::dbm ? Stage::dbm : Stage::up_down;
    stages[stage] = monitor.checkpoint.step(stage_name(stage), [&] {
      return (stage == Stage::dbm ? train_dbm : train_up_down)(task_on(Stage::pretrained));
    });
  }
  if (!graph.outputs().empty()) {
    Tensors start = stages[stages[Stage::finetuned].empty() ? Stage::up_down : Stage::finetuned];
    if (!stages[Stage::dbm].empty()) start = unfold_dbm(task_on(Stage::dbm));
    if (start.empty()) start = unroll_stack(graph, stages[Stage::pretrained]);
    stages[Stage::finetuned] =
        run_backprop(graph, std::move(start), {rows.inputs, rows.targets, rows.targets.labelled},
                     valid, monitor);
  }
  for (auto& [stage, own] : stages) nest(tensors, stage_prefix(stage), std::move(own));
  return tensors;
}

Tensors train_stages(const Graph& graph, const TrainingRows& rows, bool finetunes,
                     const std::optional<Data>& valid, const Monitor& monitor) {
  Tensors tensors;
  nest(tensors, stage_prefix(Stage::pretrained), pretrain_layers(graph, rows, monitor));
  if (finetunes) return finetune_stages(graph, std::move(tensors), rows, valid, monitor);
  return tensors;
}

Checkpoint open_checkpoint(const TrainOptions& options, std::function<std::string()> fingerprint) {
  Team& team = *options.runtime.team;
  Checkpoint checkpoint(options.checkpoint, std::move(fingerprint));
  if (team.size() > 1) {
    require_same(team, checkpoint.fingerprint(), "description, seed, data and kind of CPU");
    const bool resumes = options.resume && std::filesystem::exists(options.checkpoint);
    require_same(team, resumes ? "resumes" : "starts", "checkpoint to resume from");
  }
  if (options.checkpoint.empty()) return {};
  if (team.leads()) check_writable(options.checkpoint);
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
