#include <dbn/layers/deep/methods.hpp>

#include <numeric>

#include <dbn/layers/boltzmann/machine_density.hpp>
#include <dbn/layers/boltzmann/machine_learner.hpp>
#include <dbn/layers/density/moments.hpp>
#include <dbn/layers/density/plans.hpp>
#include <dbn/layers/rbm/stack.hpp>

namespace dbn {
namespace {

std::map<Index, std::vector<float>> mean_activities(const Density& density,
                                                    const Pretraining& task) {
  const std::vector<Index> rows = task.monitor.team.held(spread_rows(task.data.rows(), 1000));
  Values values = input_values(task.graph, task.data, rows);
  if (!rows.empty()) density.infer(values);
  std::map<Index, std::vector<float>> means;
  for (const Index vertex : task.graph.ancestry(task.graph.hidden())) {
    Moments moments(task.graph[vertex].units.width);
    moments.add(values[vertex]);
    moments.join(task.monitor.team);
    means[vertex] = moments.means();
  }
  return means;
}

// bias += scale * weights . means
void add_mean_input(const Tensor& weights, std::span<const float> means, float scale,
                    Tensor& bias) {
  for (Index r = 0; r < weights.rows; ++r) {
    bias(0, r) +=
        scale * std::inner_product(means.begin(), means.end(), weights.row(r).begin(), 0.0);
  }
}

// In a DBM a layer feels those above it too, which would count their evidence twice. So the
// couplings of a vertex that an RBM already models start weaker, and biases keep each mean field.
Tensors dbm_start(const Pretraining& task) {
  const Graph& graph = task.graph;
  constexpr float share = 0.1F;
  const auto means = mean_activities(Stack(graph, task.below, task.precision), task);
  Tensors tensors = task.below;
  for (const Coupling& coupling : couplings_of(graph)) {
    if (graph[coupling.from].block && graph.readers(coupling.from).front() == coupling.to) continue;
    Tensor& weights = tensors.at(coupling.name);
    add_mean_input(weights, means.at(coupling.to), -share,
                   tensors.at(machine_prefix(graph, coupling.from) + "bias"));
    add_mean_input(transposed(weights), means.at(coupling.from), 1 - share,
                   tensors.at(machine_prefix(graph, coupling.to) + "bias"));
    for (float& weight : weights.values) weight *= share;
  }
  return tensors;
}

}  // namespace

Tensors train_dbm(const Pretraining& task) {
  const FinetuneSettings& settings = task.graph.description().settings().finetune;
  const PretrainSettings chains{.algorithm = settings.algorithm,
                                .steps = settings.steps,
                                .centering = true,
                                .learning = settings.learning,
                                .variance_warmup = 0};
  const MachineLearner::Settings learning{chains, settings.mean_field_steps, true};
  return run_plan(task, joint_plan(task, "dbm", "reconstruction error", 0.002), dbm_start(task),
                  [&](const Tensors& tensors) -> std::unique_ptr<Learner> {
                    return std::make_unique<MachineLearner>(task, learning, tensors);
                  });
}

Tensors unfold_dbm(const Pretraining& task) {
  const Graph& graph = task.graph;
  const auto means = mean_activities(MachineDensity(graph, task.below, task.precision), task);
  Tensors tensors = task.below;
  for (const Coupling& coupling : couplings_of(graph)) {
    if (graph[coupling.from].block) continue;
    add_mean_input(tensors.at(coupling.name), means.at(coupling.to), 1,
                   tensors.at(graph[coupling.from].prefix() + "bias"));
  }
  return tensors;
}

}  // namespace dbn
