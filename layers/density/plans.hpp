#pragma once

#include <dbn/graph/layer.hpp>
#include <dbn/train/epoch_loop.hpp>

// How probability models use the epoch loop: on every row, and with no validation.
namespace dbn {

/// For one layer. Its automatic rate is left to fill in.
Plan pretraining_plan(const Pretraining& task, const PretrainSettings& settings,
                      const char* loss_name, Index least_updates);

/// For the stack below `task.vertex` as a whole. `sgd_rate` suits binary units.
Plan joint_plan(const Pretraining& task, const char* phase, const char* loss_name, double sgd_rate);

Tensors run_plan(const Pretraining& task, const Plan& plan, const Tensors& start, MakeLearner make);

}  // namespace dbn
