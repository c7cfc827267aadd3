#include <dbn/evaluation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/detail/value_scores.hpp>
#include <dbn/reconstruction.hpp>

namespace dbn {
namespace {

void score_classes(const Tensor& probabilities, const Target& target, const EncodedTargets& truth,
                   Evaluation& result) {
  for (const auto* labels : {&target.classes, &truth.unseen_classes}) {
    for (const std::string& label : *labels) result.classes.push_back({label});
  }
  const Index known = probabilities.columns, all = std::ssize(result.classes);
  result.confusion.assign(all, std::vector<Index>(known));
  Score log_loss;
  Index known_rows = 0;
  for (const Index row : truth.labelled) {
    const std::span<const float> p = probabilities.row(row);
    const Index label = truth.classes[row];
    ++result.confusion[label][std::ranges::max_element(p) - p.begin()];
    ++result.classes[label].rows;
    if (label >= known) continue;
    log_loss.value -= std::log(std::max(p[label], 1e-37F));
    log_loss.baseline -= std::log(target.class_shares[label]);
    ++known_rows;
  }
  if (known_rows > 0)
    result.log_loss = {log_loss.value / known_rows, log_loss.baseline / known_rows};

  double right = 0;
  for (Index c = 0; c < all; ++c) {
    const double hits = c < known ? result.confusion[c][c] : 0;
    Index predicted = 0;
    for (const std::vector<Index>& counts : result.confusion)
      predicted += c < known ? counts[c] : 0;
    if (predicted > 0) result.classes[c].precision = hits / predicted;
    if (result.classes[c].rows > 0) result.classes[c].recall = hits / result.classes[c].rows;
    right += hits;
  }
  const Index commonest =
      std::ranges::max_element(target.class_shares) - target.class_shares.begin();
  result.accuracy = {right / result.rows, 1.0 * result.classes[commonest].rows / result.rows};
}

void score_values(const Predictions& predictions, const Model& model, const EncodedTargets& truth,
                  Evaluation& result) {
  const Target& target = model.graph().schema().target();
  const std::vector<std::string> names = model.target_names();
  Score squares, r2;
  double cells = 0;
  for (Index t = 0; t < truth.values.columns; ++t) {
    const double scale = target.scales[t];
    detail::ValueScores sums;
    for (const Index row : truth.labelled) {
      sums.add((predictions.values[t][row] - target.means[t]) / scale, truth.values(row, t));
    }
    if (sums.cells == 0) continue;
    const TargetScore& score =
        result.targets.emplace_back(TargetScore{names[t], sums.rmse(scale), sums.r2()});
    squares.value += scale * scale * sums.of_errors;
    squares.baseline += scale * scale * sums.of_truth;
    r2.value += score.r2.value;
    r2.baseline += score.r2.baseline;
    cells += sums.cells;
  }
  result.rmse = {std::sqrt(squares.value / cells), std::sqrt(squares.baseline / cells)};
  result.r2 = {r2.value / result.targets.size(), r2.baseline / result.targets.size()};
}

}  // namespace

std::vector<std::pair<std::string, Score>> Evaluation::scores() const {
  std::vector<std::pair<std::string, Score>> found;
  for (const auto& [name, score] :
       {std::pair("accuracy", accuracy), std::pair("log_loss", log_loss), std::pair("rmse", rmse),
        std::pair("r2", r2), std::pair("reconstruction_error", reconstruction_error)}) {
    if (score) found.emplace_back(name, *score);
  }
  return found;
}

Evaluation evaluate(const Model& model, const Data& data) {
  data.require_rows();
  if (!model.can_predict()) {
    const ReconstructionErrors errors = reconstruction_errors(model, data);
    return {.rows = data.rows(),
            .reconstruction_error = Score{detail::mean_of(errors.rows), errors.baseline}};
  }
  const Schema& schema = model.graph().schema();
  const EncodedTargets truth = encode_targets(schema, data);
  if (truth.labelled.empty())
    throw InputError("no row of " + data.table.source() + " has a target");
  if (!truth.unseen_classes.empty()) {
    model.runtime().observer->warn(fmt::format(
        "training never saw {}, such as {}; their rows count as wrong",
        count_of(std::ssize(truth.unseen_classes), "label"), quote(truth.unseen_classes.front())));
  }
  const Predictions predictions = model.predict(data);
  Evaluation result{.rows = std::ssize(truth.labelled)};
  if (schema.task() == Task::classification) {
    score_classes(predictions.probabilities, schema.target(), truth, result);
  } else {
    score_values(predictions, model, truth, result);
  }
  return result;
}

}  // namespace dbn
