#include <dbn/layers/boltzmann/boltzmann_layer.hpp>

#include <fmt/format.h>

#include <dbn/base/words.hpp>
#include <dbn/layers/boltzmann/machine_learner.hpp>
#include <dbn/layers/density/plans.hpp>
#include <dbn/layers/rbm/learning/start.hpp>

namespace dbn {
namespace {

[[maybe_unused]] const bool boltzmann_registered = register_layer_kind<BoltzmannLayer>(
    "boltzmann",
    "The hidden units of an unrestricted Boltzmann machine. It is a net's only hidden layer.");

void note_uncoupled(const Vertex& vertex, Observer& observer) {
  if (vertex.units.width == 1 || Lateral::suits(vertex.units)) return;
  observer.note(
      fmt::format("the {} units of {} are not coupled to one another: only units with "
                  "finitely many states are",
                  vertex.units.type.name(), quote(vertex.name)));
}

}  // namespace

BoltzmannLayer::BoltzmannLayer() : SizedLayer(32) {
  pretraining.algorithm = PretrainSettings::Algorithm::pcd;
  pretraining.centering = true;
  pretraining.objective = PretrainSettings::Objective::generative;
}

void BoltzmannLayer::declare(Options& options) {
  SizedLayer::declare(options);
  options.add("clamped_steps", clamped_steps_, {1, 1e6},
              "Gibbs sweeps with the data held, in each update.");
  const auto declare_couplings = [&](Options& inner) {
    inner.add("visible", couplings_.visible, "Among the visible units.");
    inner.add("hidden", couplings_.hidden, "Among the hidden units.");
    inner.add("between", couplings_.between, "Between the visible and the hidden units.");
  };
  options.section("couplings", declare_couplings, "Which sets of symmetric couplings there are.");
}

std::vector<Vertex> BoltzmannLayer::place(const Site& site) const {
  const PretrainSettings usual = BoltzmannLayer().pretraining;
  for (const auto& [key, changed] :
       {std::pair("sparsity_target", pretraining.sparsity_target > 0),
        std::pair("sample_visible", pretraining.sample_visible == false),
        std::pair("missing_steps", pretraining.missing_steps != usual.missing_steps),
        std::pair("objective", pretraining.objective != usual.objective),
        std::pair("generative_weight", pretraining.generative_weight != usual.generative_weight)}) {
    if (changed) where.fail(fmt::format("pretrain.{} is for rbm layers alone", key));
  }
  return SizedLayer::place(site);
}

Tensors BoltzmannLayer::pretrain(const Pretraining& task) const {
  const Graph& graph = task.graph;
  Feed feed(graph, task.vertex, task.below, task.data, task.precision, 0);
  RbmStart start = start_rbm(task, pretraining, feed);
  if (!couplings_.between) start_weights(graph, task.vertex, 0, task.key, start.tensors);
  for (const Coupling& coupling : couplings_of(graph)) {
    start.tensors.try_emplace(coupling.name, graph[coupling.from].units.width,
                              graph[coupling.to].units.width);
  }
  for (const Index vertex : graph.ancestry({&task.vertex, 1})) {
    if (graph[vertex].block ? couplings_.visible : couplings_.hidden)
      note_uncoupled(graph[vertex], task.monitor.observer);
  }

  Plan plan = pretraining_plan(task, pretraining, "reconstruction error", 10'000);
  plan.automatic_rate = start.automatic_rate;
  const MachineLearner::Settings learning{pretraining, clamped_steps_};
  Tensors learned =
      run_plan(task, plan, start.tensors, [&](const Tensors& tensors) -> std::unique_ptr<Learner> {
        return std::make_unique<MachineLearner>(task, learning, tensors);
      });
  learned.merge(start.tensors);  // the zeros that stand for couplings that are off
  return learned;
}

const BoltzmannLayer* boltzmann_layer_of(const Graph& graph) {
  for (const Vertex& vertex : graph.vertices()) {
    if (const auto* layer = role<BoltzmannLayer>(*vertex.layer)) return layer;
  }
  return nullptr;
}

}  // namespace dbn
