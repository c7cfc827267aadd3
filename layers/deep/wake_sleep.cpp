#include <dbn/layers/deep/wake_sleep.hpp>

#include <ranges>

#include <dbn/layers/deep/methods.hpp>
#include <dbn/layers/density/plans.hpp>

namespace dbn {
namespace {

PretrainSettings top_settings(const FinetuneSettings& settings) {
  return {.algorithm = settings.algorithm,
          .steps = settings.steps,
          .learning = settings.learning,
          .variance_warmup = 0,
          .sample_visible = true,
          .objective = settings.objective,
          .generative_weight = settings.generative_weight};
}

double generative_weight(const Graph& graph) {
  const FinetuneSettings& settings = graph.description().settings().finetune;
  const bool hybrid =
      graph.target_reader() && settings.objective == PretrainSettings::Objective::hybrid;
  return hybrid ? settings.generative_weight : 1;
}

}  // namespace

void WakeSleep::State::reshape(Index rows, Index width) {
  if (values.rows != rows) values = Tensor(rows, width);
  signal.dense.reshape(rows, width);
  transposed.reshape(width, rows);
}

void WakeSleep::State::store(const Tile& tile) {
  write_block(tile, values);
  signal.dense.store(tile);
  transposed.store_transposed(tile);
}

WakeSleep::Directed::Directed(const Pretraining& task, Index vertex, const Tensors& tensors)
    : rbm(task.graph, vertex, tensors, task.precision,
          task.graph.description().settings().finetune.learning.optimizer) {}

WakeSleep::States WakeSleep::states_of(const Pretraining& task) {
  States states;
  for (const Index vertex : task.graph.ancestry(task.graph[task.vertex].parents)) {
    states[vertex] = {{}, {LeftMatrix(task.precision)}, LeftMatrix(task.precision)};
  }
  return states;
}

std::vector<const Signal*> WakeSleep::parent_signals(const States& states, Index vertex) const {
  std::vector<const Signal*> signals;
  for (const Index parent : task_.graph[vertex].parents)
    signals.push_back(&states.at(parent).signal);
  return signals;
}

WakeSleep::WakeSleep(const Pretraining& task, const Tensors& tensors)
    : task_(task),
      top_settings_(top_settings(task.graph.description().settings().finetune)),
      awake_(states_of(task)),
      asleep_(states_of(task)),
      top_parents_(parent_signals(awake_, task.vertex)),
      top_(task, top_settings_, *this, tensors),
      errors_(task.precision) {
  for (const Index vertex : task.graph.hidden_ancestry(task.graph[task.vertex].parents)) {
    Directed& layer = below_.try_emplace(vertex, task, vertex, tensors).first->second;
    layer.awake = parent_signals(awake_, vertex);
    layer.asleep = parent_signals(asleep_, vertex);
  }
}

double WakeSleep::learn(std::span<const Index> rows, const Update& update) {
  choose_chains(update.step.number);
  wake(rows, update.key / "wake");
  const double loss = top_.learn(rows, update, [&](Index part, const Tile& fantasy) {
    asleep_.at(task_.graph[task_.vertex].parents[part]).store(fantasy);
  });
  sleep(update.key / "sleep");
  Step step = update.step;
  step.rate *= generative_weight(task_.graph);
  for (const auto& entry : below_) {
    teach_generation(entry.first, step);
    teach_recognition(entry.first, step);
  }
  return loss;
}

// CD learns the better features, but leaves false modes. Persistent chains find and remove those.
void WakeSleep::choose_chains(Index update) {
  const FinetuneSettings& settings = task_.graph.description().settings().finetune;
  constexpr auto cd = PretrainSettings::Algorithm::cd;
  top_settings_.algorithm = update % settings.persistent_every == 0 ? settings.algorithm : cd;
  top_settings_.steps =
      std::max(settings.steps, top_settings_.algorithm == cd ? 1 : settings.persistent_every);
}

void WakeSleep::wake(std::span<const Index> rows, RandomKey key) {
  for (auto& entry : awake_) {
    const Vertex& vertex = task_.graph[entry.first];
    State &state = entry.second, &dream = asleep_.at(entry.first);
    state.reshape(std::ssize(rows), vertex.units.width);
    dream.reshape(std::ssize(rows), vertex.units.width);
    if (vertex.block) {
      for_each_tile(vertex.units.tiling(std::ssize(rows)), 0, [&](const Tile& tile) {
        task_.data.read(*vertex.block, rows, tile);
        state.store(tile);
      });
      if (vertex.units.type.counts()) state.signal.hold(state.values, vertex.units);
      dream.signal.counts = state.signal.counts;
      continue;
    }
    Directed& layer = below_.at(entry.first);
    layer.gibbs.start(std::ssize(rows), bias_scales(layer.awake));
    layer.gibbs.up(layer.awake, key / entry.first,
                   [&](const Drawn& drawn) { state.store(drawn.state); });
  }
}

void WakeSleep::read(std::span<const Index> rows, Take take) {
  const std::vector<Index>& parents = task_.graph[task_.vertex].parents;
  for (Index part = 0; part < std::ssize(parents); ++part) {
    for_each_tile(task_.graph[parents[part]].units.tiling(std::ssize(rows)), 0,
                  [&](const Tile& tile) {
                    read_block(awake_.at(parents[part]).values, tile);
                    take(part, tile);
                  });
  }
}

// Inputs such as grey pixels are dreamt as means, since that is how the data has them.
void WakeSleep::sleep(RandomKey key) {
  for (auto& [vertex, layer] : below_ | std::views::reverse) {
    layer.gibbs.hidden() = asleep_.at(vertex).signal.dense;
    for (Index part = 0; part < layer.rbm.parts(); ++part) {
      const Index parent = task_.graph[vertex].parents[part];
      const bool as_mean =
          task_.graph[parent].block && task_.graph[parent].units.type.has(DBN_MEAN_RECONSTRUCTS);
      layer.gibbs.down(part, as_mean ? DrawKey() : key / vertex,
                       [&](const Drawn& drawn) { asleep_.at(parent).store(drawn.state); });
    }
  }
}

// The gradient of -log p(wanted | field) by the field is  mean - wanted.
void WakeSleep::note_error(UnitBlock& units, const Tile& mean, const State& wanted,
                           Counts bias_scales) {
  const ScratchTile state(mean);
  read_block(wanted.values, state);
  subtract(state, mean);
  errors_.store(mean);
  units.add_bias_gradient(mean, 1, bias_scales);
}

void WakeSleep::teach_generation(Index vertex, const Step& step) {
  Rbm& rbm = below_.at(vertex).rbm;
  const State& above = awake_.at(vertex);
  for (Index part = 0; part < rbm.parts(); ++part) {
    const State& wanted = awake_.at(task_.graph[vertex].parents[part]);
    UnitBlock& units = rbm.visible[part];
    units.clear_gradient(above.values.rows);
    errors_.reshape(above.values.rows, wanted.values.columns);
    rbm.visible_field(part, above.signal.dense, above.values.rows, [&](const Tile& tile) {
      units.mean(tile, tile, wanted.signal.counts);
      note_error(units, tile, wanted, {});
    });
    const Term gradient(above.transposed, errors_);
    rbm.generative[part].learn({&gradient, 1}, step);
    units.learn(step);
  }
}

void WakeSleep::teach_recognition(Index vertex, const Step& step) {
  Directed& layer = below_.at(vertex);
  DenseLayer& hidden = layer.rbm.hidden;
  const State& wanted = asleep_.at(vertex);
  hidden.units.clear_gradient(wanted.values.rows);
  errors_.reshape(wanted.values.rows, wanted.values.columns);
  hidden.field(layer.asleep, wanted.values.rows, [&](const Tile& tile) {
    hidden.units.mean(tile, tile);
    note_error(hidden.units, tile, wanted, bias_scales(layer.asleep));
  });
  for (Index part = 0; part < layer.rbm.parts(); ++part) {
    const Term gradient(asleep_.at(task_.graph[vertex].parents[part]).transposed, errors_);
    hidden.weights[part].learn({&gradient, 1}, step);
  }
  hidden.units.learn(step);
}

Tensors WakeSleep::save(Saving saving) const {
  Tensors tensors = top_.save(saving);
  for (const auto& entry : below_) entry.second.rbm.save(tensors, saving);
  return tensors;
}

Tensors train_up_down(const Pretraining& task) {
  const Graph& graph = task.graph;
  Tensors start = task.below;
  for (const Index vertex : graph.hidden_ancestry(graph[task.vertex].parents)) {
    for (const Index parent : graph[vertex].parents) {
      start[Rbm::generative_name(graph[vertex], graph[parent])] =
          transposed(tensor_of_shape(start, graph[vertex].weights_from(graph[parent]),
                                     graph[parent].units.width, graph[vertex].units.width));
    }
  }
  const Plan plan = joint_plan(task, "up-down",
                               graph.target_reader() ? "label loss" : "reconstruction error", 0.03);
  return run_plan(task, plan, start, [&](const Tensors& tensors) -> std::unique_ptr<Learner> {
    return std::make_unique<WakeSleep>(task, tensors);
  });
}

}  // namespace dbn
