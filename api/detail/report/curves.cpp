#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/words.hpp>
#include <dbn/detail/report/plot.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/graph/net.hpp>

namespace dbn::page {
namespace {

Html curve_panel(const Html& title, const std::string& name, std::span<const float> values) {
  constexpr Index most_points = 300;
  const bool validation = name.starts_with("validation");
  const Index epochs = std::ssize(values), best = std::ranges::min_element(values) - values.begin();
  std::vector<Index> kept = spread_rows(epochs, most_points);
  kept.insert(kept.end(), {best, epochs - 1});
  std::ranges::sort(kept);
  std::vector<Point> points;
  for (const Index epoch : kept) points.push_back({epoch + 1.0, values[epoch]});

  const std::string measure = name == "loss"         ? "training loss"
                              : name == "validation" ? "validation error"
                                                     : name;
  const Point marked = validation ? Point{best + 1.0, values[best]} : points.back();
  Plot plot(points, {"epoch", true}, {measure});
  plot.curve(points, validation ? "c1" : "c0");
  plot.dots({&marked, 1}, validation ? "c1" : "c0", 8);
  const std::string caption =
      validation ? fmt::format("lowest in epoch {}: {}", grouped(best + 1), shown(values[best]))
                 : fmt::format("{} to {} in {}", shown(values.front()), shown(values.back()),
                               count_of(epochs, "epoch"));
  return panel(title, caption, plot.svg(measure + " by epoch"));
}

}  // namespace

std::string stage_words(Stage stage) {
  if (stage == Stage::pretrained) return "pretrained";
  return stage == Stage::finetuned ? "fine-tuned" : "tuned as " + stage_name(stage);
}

Html curves(const Tensors& tensors, Stage stage, const std::vector<std::string>& layers) {
  constexpr Index most_charts = 2 * most_layers_shown;
  Html charts;
  Index count = 0;
  for (const std::string& layer : layers) {
    const std::string prefix = layer + "/curve/";
    for (auto at = tensors.lower_bound(prefix);
         at != tensors.end() && at->first.starts_with(prefix); ++at) {
      const std::string name = at->first.substr(prefix.size());
      // The validation loss chooses the epoch, but the error beside it says more to people.
      if (name == "validation_loss" || at->second.values.empty() || ++count > most_charts) continue;
      const Html title =
          (stage == Stage::pretrained ? name_of(layer) : "All") + ", " + stage_words(stage);
      charts += curve_panel(title, name, at->second.values);
    }
  }
  return charts;
}

Section learning_section(const Html& charts) {
  return {"Learning", "",
          charts.empty() ? remark("The model holds no record of its training.") : panels(charts)};
}

}  // namespace dbn::page
