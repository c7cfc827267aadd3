#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/words.hpp>
#include <dbn/detail/report/plot.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/graph/net.hpp>
#include <dbn/spec/yaml.hpp>
#include <dbn/summary.hpp>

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

// A list of columns can be very long.
std::string cut_line(const Node& value) {
  const std::string line = to_line(value);
  return line.size() <= 400 ? line : printable(line);
}

// `written` is the map that the description has in the entry's place, if any.
Html setting(const Node& entry, const Node* written, const std::string& prefix = "") {
  const Node* own = written != nullptr ? written->find(entry.key) : nullptr;
  if (entry.kind != Node::Kind::map) {
    return markup("<div class='{}'><dt>{}</dt><dd>{}</dd></div>\n", own != nullptr ? "set" : "",
                  prefix + entry.key, cut_line(entry));
  }
  Html keys;
  for (const Node& key : entry.children) keys += setting(key, own, prefix + entry.key + ".");
  return keys;
}

Html key_panel(const std::string& title, const Html& keys) {
  return keys.empty() ? keys : panels(panel(title, "", markup("<dl class='keys'>{}</dl>", keys)));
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

Section settings_section(const Description& description, const Node& pinned) {
  const Node& written = description.tree();
  const bool tuned = description.head() != nullptr || written.find("finetune") != nullptr;
  Html general, groups, layers;
  const Node effective = effective_settings(description, pinned);
  for (const Node& entry : effective.children) {
    if (entry.key == "layers") {
      for (Node layer : entry.children) {
        const std::string name = layer.find("name")->text;
        layer.erase("name");
        layers +=
            markup("<div><dt class='set'>{}</dt><dd>{}</dd></div>", name_of(name), cut_line(layer));
      }
    } else if (entry.kind == Node::Kind::map) {
      Html keys;
      for (const Node& key : entry.children) keys += setting(key, written.find(entry.key));
      if (entry.key != "finetune" || tuned) groups += key_panel(entry.key, keys);
    } else if (entry.key != "plugin_path") {
      general += setting(entry, &written);
    }
  }
  return {"Settings", "Those that the description gave are bold, and the others are defaults.",
          panels(panel("layers", "", markup("<dl>{}</dl>", layers))) +
              key_panel("general", general) + groups};
}

}  // namespace dbn::page
