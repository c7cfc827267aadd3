#include <dbn/layers/density/plans.hpp>

#include <algorithm>

#include <dbn/graph/net.hpp>

namespace dbn {
namespace {

Plan plan_on_all_rows(const Pretraining& task, const LearningSettings& settings,
                      Index least_updates) {
  constexpr Index usual_epochs = 20;
  const Index rows = task.data.rows();
  const LearningSettings learning = with_length(settings, rows, usual_epochs, least_updates);
  return {.curves = task.graph[task.vertex].prefix() + "curve/",
          .learning = learning,
          .row_weights = task.data.weights(),
          .measure_every = std::clamp<Index>(rows / *learning.batch / 8, 1, 16)};
}

}  // namespace

Plan pretraining_plan(const Pretraining& task, const PretrainSettings& settings,
                      const char* loss_name, Index least_updates) {
  Plan plan = plan_on_all_rows(task, settings.learning, least_updates);
  plan.section = "pretrain";
  plan.labels = {
      .phase = "pretrain", .layer = task.graph[task.vertex].name, .loss_name = loss_name};
  plan.momentum_warmup = settings.momentum_warmup;
  return plan;
}

Plan joint_plan(const Pretraining& task, const char* phase, const char* loss_name,
                double sgd_rate) {
  Plan plan = plan_on_all_rows(task, task.graph.description().settings().finetune.learning, 4000);
  plan.section = "finetune";
  plan.labels = {.phase = phase, .loss_name = loss_name};
  float scale = 1;
  for (const Index vertex : task.graph.ancestry({&task.vertex, 1})) {
    scale = std::min(scale, task.graph[vertex].units.type.traits.rate_scale);
  }
  plan.automatic_rate = plan.learning.optimizer == Optimizer::adam ? 0.0003 : sgd_rate * scale;
  return plan;
}

Tensors run_plan(const Pretraining& task, const Plan& plan, const Tensors& start,
                 MakeLearner make) {
  return run_epochs(plan, row_range(0, task.data.rows()), start, make, task.key, task.monitor);
}

}  // namespace dbn
