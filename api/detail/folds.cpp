#include <dbn/detail/folds.hpp>

#include <fmt/format.h>

#include <set>

#include <dbn/detail/trainer.hpp>
#include <dbn/evaluation.hpp>
#include <dbn/finetune/splits.hpp>

namespace dbn::detail {
namespace {

// The run on all rows says what needs saying. A fold only shows its progress.
class FoldObserver : public Observer {
 public:
  FoldObserver(Observer& outer, std::string name) : outer_(outer), name_(std::move(name)) {}

  void progress(const Progress& inner) override {
    Progress named = inner;
    named.phase = name_ + ": " + inner.phase;
    named.trial = true;
    outer_.progress(named);
  }
  bool stop_requested() override { return outer_.stop_requested(); }

 private:
  Observer& outer_;
  std::string name_;
};

// All rows but the fold's own, and but unlabelled rows that share a group with them.
std::vector<Data> rows_outside(const Split& split, std::span<const Data> parts,
                               const std::string& group) {
  const std::set<Index> tested(split.test.begin(), split.test.end());
  std::set<std::string> tested_groups;
  std::vector<Data> kept;
  for (const Data& part : parts) {
    const std::vector<std::string> groups =
        group.empty() ? std::vector<std::string>() : part.table.texts(group);
    if (kept.empty() && !groups.empty()) {
      for (const Index row : tested) tested_groups.insert(groups[row]);
    }
    std::vector<Index> rows;
    for (Index row = 0; row < part.rows(); ++row) {
      const bool left_out = groups.empty() ? kept.empty() && tested.contains(row)
                                           : tested_groups.contains(groups[row]);
      if (!left_out) rows.push_back(row);
    }
    kept.push_back(part.select(rows));
  }
  return kept;
}

Description without_pretraining(const Graph& graph) {
  std::vector<std::string> assignments;
  for (const Index vertex : graph.hidden()) {
    assignments.push_back(fmt::format("layers.{}.pretrain.epochs=0", graph[vertex].name));
  }
  return graph.description().with(assignments);
}

Tensor score_fold(const Description& description, std::vector<Data> parts, const Data& test,
                  const TrainOptions& options, const Monitor& monitor) {
  Runtime runtime = options.runtime;
  runtime.observer = &monitor.observer;
  const Graph graph = fit_graph(description, parts, true, runtime);
  const TrainingRows rows(graph, parts, monitor.observer);
  const Model model(graph, train_stages(graph, rows, true, options.valid, monitor), runtime);
  const Evaluation evaluation = evaluate(model, test);
  const Score score = evaluation.accuracy ? *evaluation.accuracy : *evaluation.rmse;
  Tensor result(1, 2);
  result.values = {static_cast<float>(score.value), static_cast<float>(score.baseline)};
  return result;
}

}  // namespace

Tensor score_folds(const Graph& graph, const Data& data, const TrainOptions& options,
                   Checkpoint& checkpoint) {
  const EncodedTargets targets = encode_targets(graph.schema(), data);
  const RandomKey key = RandomKey(graph.description().settings().seed) / "folds";
  const std::vector<Split> splits =
      options.group.empty()
          ? stratified_folds(targets, options.folds, key)
          : grouped_folds(targets, data.table.texts(options.group), options.folds, key);
  const Description plain = without_pretraining(graph);
  Tensor scores(options.folds, 3);
  for (Index fold = 0; fold < options.folds; ++fold) {
    const std::vector<Data> parts =
        rows_outside(splits[fold], all_parts(data, options), options.group);
    for (const bool pretrained : {true, false}) {
      const std::string name = fmt::format("fold {} of {}{}", fold + 1, options.folds,
                                           pretrained ? "" : ", random start");
      FoldObserver observer(*options.runtime.observer, name);
      const Tensor score = checkpoint.step(name, [&] {
        return Tensors{
            {"score", score_fold(pretrained ? graph.description() : plain, parts,
                                 data.select(splits[fold].test), options, {observer, checkpoint})}};
      })["score"];
      scores(fold, pretrained ? 0 : 1) = score(0, 0);
      scores(fold, 2) = score(0, 1);
    }
  }
  return scores;
}

}  // namespace dbn::detail
