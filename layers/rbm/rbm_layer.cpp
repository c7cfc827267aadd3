#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/words.hpp>
#include <dbn/graph/stuck_units.hpp>
#include <dbn/layers/rbm/learning/contrastive.hpp>
#include <dbn/layers/rbm/learning/start.hpp>
#include <dbn/train/epoch_loop.hpp>

namespace dbn {
namespace {

constexpr Index usual_epochs = 20;
constexpr Index least_updates = 2000;

bool mostly_stuck(const Pretraining& task, Tensors tensors) {
  tensors.insert(task.below.begin(), task.below.end());
  return StuckUnits(task.graph, tensors, task.vertex, task.data).most();
}

class RbmLayer : public HiddenLayer {
 public:
  void declare(Options& options) override {
    options.add("size", size_, {1, 1e6}, "The number of hidden units.");
    options.add("units", units_, "a name, or {type: NAME, OPTION: VALUE}", "Their type.");
    options.add("group_size", group_size_, {1, 1e6},
                "Units in each group, for types such as `softmax`. `auto` is the whole layer.");
    options.section(
        "pretrain", [&](Options& inner) { pretraining.declare(inner); },
        "Keys of the top level's `pretrain`, for this layer alone.");
  }

  std::vector<Vertex> place(const Site& site) const override {
    Units units{site.library.load(units_), size_};
    if (units.type.counts()) {
      where.fail(
          fmt::format("{} units model counts, so they suit inputs alone", units.type.name()));
    }
    if (units.type.grouped()) {
      const Index step = group_size_.value_or(size_);
      if (size_ % step != 0) where.fail("'size' must be a multiple of 'group_size'");
      for (Index start = 0; start <= size_; start += step) units.groups.push_back(start);
    } else if (group_size_) {
      where.fail(fmt::format("{} units have no groups, so no 'group_size'", units.type.name()));
    }
    const auto counts = [](const Vertex* parent) { return parent->units.type.counts(); };
    if (pretraining.centering && std::ranges::any_of(site.parents, counts)) {
      where.fail("centering is not defined for counts, since their total scales the hidden bias");
    }
    if (pretraining.centering && pretraining.learning.optimizer != Optimizer::sgd) {
      where.fail(
          "centering needs `optimizer: sgd`: Adam scales weights and biases apart, which undoes "
          "it");
    }
    return {{name, std::move(units)}};
  }

  void pin(const Vertex& vertex, Node& entry) const override {
    entry.set("size", Node::scalar(std::to_string(size_)));
    entry.set("units", vertex.units.type.to_node());
  }

  Tensors pretrain(const Pretraining& task) const override {
    const Index rows = task.data.rows();
    const LearningSettings learning =
        with_length(pretraining.learning, rows, usual_epochs, least_updates);
    const Index cache_mb = learning.epochs > 1 ? task.graph.description().settings().cache_mb : 0;
    Feed feed(task.graph, task.vertex, task.below, task.data, task.precision, cache_mb << 20);
    const RbmStart start = start_rbm(task, pretraining, feed);
    const Plan plan{
        .section = "pretrain",
        .labels = {.phase = "pretrain",
                   .layer = name,
                   .loss_name = task.graph.target_reader() == task.vertex ? "label loss"
                                                                          : "reconstruction error"},
        .curves = name + "/curve/",
        .learning = learning,
        .row_weights = task.data.weights(),
        .automatic_rate = start.automatic_rate,
        .momentum_warmup = pretraining.momentum_warmup,
        .measure_every = std::clamp<Index>(rows / *learning.batch / 8, 1, 16),
        .ruined = [&](const Tensors& result) {
          // Bounded units may fall silent on data without structure. That is no fault of the rate.
          return !std::isfinite(task.graph[task.vertex].units.type.traits.highest) &&
                 mostly_stuck(task, result) && !mostly_stuck(task, start.tensors);
        }};
    const auto make = [&](const Tensors& tensors) -> std::unique_ptr<Learner> {
      return std::make_unique<Contrastive>(task, pretraining, feed, tensors);
    };
    return run_epochs(plan, row_range(0, rows), start.tensors, make, task.key, task.monitor);
  }

 private:
  Index size_ = 256;
  Node units_ = Node::scalar("bernoulli");
  std::optional<Index> group_size_;
};

[[maybe_unused]] const bool rbm_registered = register_layer_kind<RbmLayer>(
    "rbm", "The hidden side of a restricted Boltzmann machine whose visible side is its parents.");

}  // namespace
}  // namespace dbn
