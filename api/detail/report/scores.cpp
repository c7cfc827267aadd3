#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/words.hpp>
#include <dbn/detail/report/plot.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/reconstruction.hpp>

namespace dbn::page {
namespace {

constexpr Index most_classes_shown = 26;

// Right answers are shaded by their share of the class, and wrong ones against the commonest
// mistake.
Html confusion_matrix(const Evaluation& evaluation) {
  const Index known = std::ssize(evaluation.confusion.front());
  Index worst = 1;
  for (Index t = 0; t < std::ssize(evaluation.classes); ++t) {
    for (Index p = 0; p < known; ++p)
      worst = std::max(worst, t == p ? 0 : evaluation.confusion[t][p]);
  }
  Html headings, rows;
  bool long_names = false;
  for (Index t = 0; t < std::ssize(evaluation.classes); ++t) {
    const ClassScore& one = evaluation.classes[t];
    const Html heading = markup("<th>{}</th>", name_of(shortened(one.label, 16)));
    if (t < known) headings += heading;
    long_names = long_names || (one.label.size() > 3 && one.label.size() * known > 40);
    Html cells;
    for (Index p = 0; p < known; ++p) {
      const Index count = evaluation.confusion[t][p];
      cells += count == 0 ? markup("<td></td>")
                          : markup("<td class='{}' style='--v:{}'>{}</td>", t == p ? "down" : "up",
                                   0.12 + 0.45 * count / (t == p ? one.rows : worst), count);
    }
    rows += markup("<tr>{}{}</tr>\n", heading, cells);
  }
  return panel(
      "Confusion matrix", "true classes down, predicted ones across",
      markup("<div class='scroll'><table class='matrix'><tr class='{}'><th></th>{}</tr>\n{}"
             "</table></div>",
             long_names ? "turned" : "", headings, rows));
}

Html commonest_mistakes(const Evaluation& evaluation) {
  std::vector<std::pair<Index, Index>> pairs;
  std::vector<float> counts;
  for (Index t = 0; t < std::ssize(evaluation.classes); ++t) {
    for (Index p = 0; p < std::ssize(evaluation.confusion[t]); ++p) {
      if (t == p || evaluation.confusion[t][p] == 0) continue;
      pairs.emplace_back(t, p);
      counts.push_back(evaluation.confusion[t][p]);
    }
  }
  std::vector<std::vector<Html>> rows{{"true class", "taken for", "rows"}};
  for (const Index at : detail::highest(counts, 12)) {
    rows.push_back({name_of(evaluation.classes[pairs[at].first].label),
                    name_of(evaluation.classes[pairs[at].second].label), shown(counts[at])});
  }
  return panel("Commonest mistakes",
               grouped(std::ssize(evaluation.classes)) + " classes are too many for a matrix",
               pairs.empty() ? remark("There are none.") : table_of(rows));
}

Html class_scores(std::vector<ClassScore> classes) {
  const bool all = std::ssize(classes) <= most_classes_shown;
  if (!all) {
    std::ranges::stable_sort(classes, {}, [](const ClassScore& one) {
      return std::pair(one.recall.value_or(2), -one.rows);
    });
    classes.resize(12);
  }
  const auto meter = [](const std::optional<double>& share) {
    return share ? markup("<span class='meter' style='--v:{}'>{}</span>", *share, percent(*share))
                 : "–";
  };
  std::vector<std::vector<Html>> rows{{"class", "rows", "precision", "recall"}};
  for (const ClassScore& one : classes) {
    rows.push_back(
        {name_of(one.label), grouped(one.rows), meter(one.precision), meter(one.recall)});
  }
  return panel("Classes",
               all ? "how well each is told from the others" : "those with the lowest recall",
               table_of(rows));
}

Html residuals_of_targets(const Model& model, const Data& data) {
  constexpr Index most_targets = 4;
  const Target& target = model.graph().schema().target();
  const Tensor scaled = encode_targets(model.graph().schema(), data).values;
  const Predictions predictions = model.predict(data);
  Html body;
  for (Index t = 0; t < std::min(scaled.columns, most_targets); ++t) {
    std::vector<double> truth;
    for (Index r = 0; r < scaled.rows; ++r) truth.push_back(target.decode(t, scaled(r, t)));
    const bool unnamed = target.columns.empty();
    body += residual_panels((unnamed ? "target " : "") + model.target_names()[t], truth,
                            predictions.values[t]);
  }
  if (scaled.columns <= most_targets) return body;
  return body + remark(fmt::format("These are the first {} of {}.", most_targets,
                                   count_of(scaled.columns, "target")));
}

Html reconstruction_panel(const Subject& subject, const Data& data,
                          std::vector<Headline>& headlines) {
  const auto [errors, baseline] = reconstruction_errors(subject.model, data);
  headlines = headlines_of({.reconstruction_error = Score{detail::mean_of(errors), baseline}});
  return panels(panel("Reconstruction error",
                      "of the scaled inputs, summed over a row; unusual rows lie far right",
                      histogram(errors, "squared error", "rows")));
}

}  // namespace

std::vector<Headline> headlines_of(const Evaluation& evaluation) {
  std::vector<Headline> headlines;
  for (auto [name, score] : evaluation.scores()) {
    const auto form = name == "accuracy" ? percent : shown;
    std::ranges::replace(name, '_', ' ');
    headlines.push_back({name == "r2"     ? "R²"
                         : name == "rmse" ? "RMSE"
                                          : name,
                         form(score.value), "baseline " + form(score.baseline)});
  }
  return headlines;
}

Html residual_panels(const std::string& name, std::span<const double> truth,
                     std::span<const double> predicted) {
  constexpr Index most_dots = 1500;
  std::vector<double> residuals;
  std::vector<Point> pairs, against, by_prediction;
  for (std::size_t r = 0; r < truth.size(); ++r) {
    if (!std::isfinite(truth[r] - predicted[r])) continue;
    pairs.push_back({predicted[r], truth[r]});
    residuals.push_back(truth[r] - predicted[r]);
  }
  if (pairs.empty()) return {};
  for (const Index r : some_rows(std::ssize(pairs), most_dots, RandomKey(0))) {
    against.push_back(pairs[r]);
    by_prediction.push_back({pairs[r].x, residuals[r]});
  }
  const auto [low, high] = std::ranges::minmax(against, {}, &Point::x);
  const auto scatter = [&](std::vector<Point> points, const char* up, Point from, Point to) {
    points.insert(points.end(), {from, to});
    Plot plot(points, {"predicted"}, {up});
    plot.dots(std::span(points).first(points.size() - 2), "c0", points.size() > 500 ? 3 : 4.5);
    plot.guide(from, to);
    return plot.svg(fmt::format("{} against predicted values", up));
  };
  return panels(panel(name_of(name), "a perfect model would stay on the line",
                      scatter(against, "true", {low.x, low.x}, {high.x, high.x})) +
                panel("Residuals", "true minus predicted",
                      scatter(by_prediction, "residual", {low.x, 0}, {high.x, 0})) +
                panel("Their spread", "over " + count_of(std::ssize(pairs), "row"),
                      histogram(residuals, "residual", "rows")));
}

Section scores_section(const Subject& subject, std::vector<Headline>& headlines) {
  if (!subject.data) return {};
  const Data data = subject.rows(most_scored_rows);
  Section section{"Scores", "On " + rows_among(data.rows(), subject.data->rows()) + "."};
  if (!subject.model.can_predict()) {
    section.body = unless_refused([&] { return reconstruction_panel(subject, data, headlines); });
    return section;
  }
  if (!subject.can_score(data))
    return {"Scores", "", remark("The data has no targets to score against.")};
  const Evaluation evaluation = evaluate(subject.model, data);
  headlines = headlines_of(evaluation);
  section.lead = "On " + rows_among(evaluation.rows, subject.data->rows()) +
                 ". Rows that the model was trained on flatter it.";
  if (evaluation.classes.empty()) {
    section.body = residuals_of_targets(subject.model, data);
  } else {
    const bool few = std::ssize(evaluation.classes) <= most_classes_shown;
    section.body = panels((few ? confusion_matrix : commonest_mistakes)(evaluation) +
                          class_scores(evaluation.classes));
  }
  return section;
}

}  // namespace dbn::page
