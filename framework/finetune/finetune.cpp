#include <dbn/finetune/finetune.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/finetune/backprop.hpp>
#include <dbn/finetune/splits.hpp>
#include <dbn/train/epoch_loop.hpp>

namespace dbn {
namespace {

constexpr Index finetune_epochs = 50;
constexpr Index least_updates_for_classes = 3000;
constexpr Index least_updates_for_values = 12'000;
constexpr Index trusted_rows = 1000;  // of validation
constexpr double usual_holdout = 0.1;
constexpr Index most_holdout_rows = 10'000;
constexpr Index length_folds = 5;
constexpr Index least_rows_to_cross_validate = 20;
constexpr double loss_noise = 1.5;          // about the deviation of a row's loss, over its mean
constexpr double useful_loss_share = 0.96;  // of the baseline's

class Tuner {
 public:
  Tuner(const Graph& graph, const Tensors& pretrained, Precision precision,
        const Examples& training, const Monitor& monitor)
      : graph_(graph), precision_(precision), training_(training), monitor_(monitor) {
    for (Index vertex = 0; vertex < graph.size(); ++vertex) {
      if (vertex == graph.head()) {
        start_weights(graph, vertex, 0, key_, start_);
        start_[graph[vertex].prefix() + "bias"] = Tensor(1, graph[vertex].units.width);
      } else if (!graph[vertex].block) {
        DenseLayer(graph, vertex, pretrained, {}).save(start_, Saving::model);
      }
    }
  }

  Tensors run(std::optional<Examples> validation) {
    const Index rows = std::ssize(training_.rows);
    const bool open_length = !settings_.backprop().epochs || settings_.patience;
    if (validation) return fit_with(training_, *validation);

    const bool trusted = rows * usual_holdout >= trusted_rows;
    const double automatic = std::min(usual_holdout, 1.0 * most_holdout_rows / rows);
    const double share = settings_.holdout.value_or(open_length && trusted ? automatic : 0);
    const Split split = holdout_split(training_.targets, share, key_ / "holdout");
    if (!split.test.empty()) {
      monitor_.observer.note(fmt::format("{} of {} choose the best epoch",
                                         count_of(std::ssize(split.test), "held-out row"), rows));
      return fit_with(training_.only(split.train), training_.only(split.test));
    }
    if (open_length && rows >= least_rows_to_cross_validate && settings_.holdout != 0.0) {
      return fit_after_cross_validation();
    }
    return fit_unvalidated();
  }

 private:
  Plan plan_for(Index rows) const {
    const bool classes = !weights_.empty();
    return {.section = settings_.joint() ? "finetune.head" : "finetune",
            .labels = {.phase = "finetune",
                       .loss_name = graph_.head() ? "loss" : "reconstruction error",
                       .validation_name = classes ? "validation error" : "validation loss"},
            .curves = curves_,
            .learning = with_length(settings_.backprop(), rows, finetune_epochs,
                                    classes ? least_updates_for_classes : least_updates_for_values),
            .row_weights = training_.inputs.weights(),
            .automatic_rate = settings_.backprop().optimizer == Optimizer::adam ? 0.002 : 0.05};
  }

  Tensors fit(const Plan& plan, const Examples& examples, std::optional<Examples> validation,
              RandomKey key) const {
    const std::vector<Index> held =
        monitor_.team.held(validation ? validation->rows : std::span<Index>());
    const auto make = [&](const Tensors& tensors) -> std::unique_ptr<Learner> {
      return std::make_unique<Backprop>(
          graph_, tensors, precision_, examples,
          validation ? std::optional(validation->only(held)) : std::nullopt, monitor_.team);
    };
    Tensors tuned = run_epochs(plan, examples.rows, start_, make, key, monitor_);
    tuned.insert(start_.begin(), start_.end());  // layers that the head does not read
    return tuned;
  }

  Tensors fit_with(const Examples& examples, const Examples& validation) const {
    Plan plan = plan_for(std::ssize(examples.rows));
    plan.keep_best = true;
    plan.patience = settings_.patience;
    if (!settings_.backprop().epochs && !plan.patience) {
      plan.patience = std::max<Index>(*plan.learning.epochs / 3, 10);
    }
    Tensors tuned = fit(plan, examples, validation, key_);
    if (const auto curve = tuned.find(curves_ + "validation_loss"); curve != tuned.end()) {
      compare_with_baseline(std::ranges::min(curve->second.values), validation, "validation rows");
    }
    return tuned;
  }

  // Each fold runs the whole schedule. The final run stops at the last epoch whose mean loss was
  // within noise of the least: on few rows the least itself comes too early.
  Tensors fit_after_cross_validation() const {
    Plan plan = plan_for(std::ssize(training_.rows));
    if (*plan.learning.epochs == 0) return fit_unvalidated();
    Plan fold_plan = plan;
    fold_plan.labels.trial = true;
    std::vector<double> losses(*plan.learning.epochs);
    std::vector<Index> tested;
    Index fold = 0;
    for (const Split& split : stratified_folds(training_.targets, length_folds, key_ / "folds")) {
      if (std::ssize(tested) >= trusted_rows) break;
      fold_plan.labels.phase = fmt::format("trial run {}", ++fold);
      const Tensors curves = monitor_.checkpoint.step(fold_plan.labels.phase, [&] {
        Tensors tuned =
            fit(fold_plan, training_.only(split.train), training_.only(split.test), key_ / fold);
        return unnest(tuned, curves_);
      });
      for (std::size_t epoch = 0; epoch < losses.size(); ++epoch) {
        losses[epoch] += curves.at("validation_loss").values[epoch] * split.test.size();
      }
      tested.insert(tested.end(), split.test.begin(), split.test.end());
    }
    const double best = std::ranges::min(losses);
    const double as_good = best * (1 + loss_noise / std::sqrt(tested.size()));
    plan.stop_after = std::ssize(losses);
    while (losses[*plan.stop_after - 1] > as_good) --*plan.stop_after;
    monitor_.observer.note(fmt::format("cross-validation chose {} of up to {}",
                                       count_of(*plan.stop_after, "epoch"), losses.size()));
    compare_with_baseline(best / tested.size(), training_.only(tested), "cross-validated rows");
    return fit(plan, training_, std::nullopt, key_);
  }

  Tensors fit_unvalidated() const {
    Tensors tuned = fit(plan_for(std::ssize(training_.rows)), training_, std::nullopt, key_);
    const std::vector<Index> rows = spread_over(monitor_.team.held(training_.rows), trusted_rows);
    if (rows.empty()) return tuned;
    const Examples sample = training_.only(rows);
    const Net net(graph_, tuned, graph_.outputs(), precision_);
    compare_with_baseline(score_net(net, sample, weights_).loss, sample, "training rows");
    return tuned;
  }

  void compare_with_baseline(double loss, const Examples& examples, const char* rows) const {
    if (!graph_.head()) return;
    const double baseline = score_baseline(graph_.schema().target(), examples, weights_).loss;
    if (loss <= useful_loss_share * baseline) return;
    monitor_.observer.warn(fmt::format(
        "the model is hardly better, or no better, than the baseline that ignores the inputs "
        "(squared error {:.3g} against {:.3g} on the {}); check that the targets belong to their "
        "rows and depend on these columns",
        loss, baseline, rows));
  }

  const Graph& graph_;
  Precision precision_;
  const Examples& training_;
  const Monitor& monitor_;
  const FinetuneSettings& settings_ = graph_.description().settings().finetune;
  RandomKey key_ = RandomKey(graph_.description().settings().seed) / "finetune";
  std::string curves_ = graph_[graph_.outputs().back()].prefix() + "curve/";
  std::vector<float> weights_ = class_weights(settings_.class_weights, graph_.schema().target());
  Tensors start_;
};

}  // namespace

Tensors finetune_graph(const Graph& graph, Tensors pretrained, Precision precision,
                       const Examples& training, std::optional<Examples> validation,
                       const Monitor& monitor) {
  Tuner tuner(graph, pretrained, precision, training, monitor);
  pretrained.clear();
  return tuner.run(validation);
}

}  // namespace dbn
