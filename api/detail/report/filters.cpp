#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/words.hpp>
#include <dbn/detail/input_weights.hpp>
#include <dbn/detail/report/images.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/graph/net.hpp>

namespace dbn::page {
namespace {

std::string units_among(Index some, Index all, std::string_view which) {
  return some < all ? fmt::format("the {} {} of {}", which, some, count_of(all, "unit"))
                    : "every unit";
}

// One panel for the pretrained weights, and one for what the last stage made of them.
Html filter_panels(const Subject& subject, const Vertex& layer, const Vertex& input,
                   const detail::Picture& picture) {
  const Stage last = subject.model.stage_for({.layer = layer.name});
  std::vector<Stage> stages{Stage::pretrained};
  if (last != Stage::pretrained) stages.push_back(last);
  const Index count =
      images_within_limit(picture, std::min<Index>(layer.units.width, stages.size() > 1 ? 48 : 72));
  Html boxes;
  for (const Stage stage : stages) {
    const auto found = subject.model.tensors(stage).find(layer.weights_from(input));
    if (found == subject.model.tensors(stage).end()) continue;
    const Tensor& weights = tensor_of_shape(subject.model.tensors(stage), found->first,
                                            input.units.width, layer.units.width);
    Html images;
    for (Index unit = 0; unit < count; ++unit) {
      std::vector<float> filter;
      for (Index pixel = 0; pixel < weights.rows; ++pixel) filter.push_back(weights(pixel, unit));
      images += signed_image(filter, picture.width, fmt::format("unit {}", unit + 1));
    }
    boxes += panel(name_of(layer.name) + ", " + stage_words(stage),
                   units_among(count, layer.units.width, "first") + ", on " + name_of(input.name),
                   image_grid(images));
  }
  return panels(boxes);
}

Html layer_filters(const Subject& subject, const Vertex& layer) {
  const Graph& graph = subject.graph();
  Html body;
  std::vector<Index> listed;
  bool counts = true;
  for (const Index parent : layer.parents) {
    const Vertex& input = graph[parent];
    if (!input.block || input.is_target() ||
        !subject.model.tensors(Stage::pretrained).contains(layer.weights_from(input))) {
      continue;
    }
    if (const auto picture = image_shape(graph, input)) {
      body += filter_panels(subject, layer, input, *picture);
    } else {
      listed.push_back(parent);
      counts = counts && input.units.type.counts();
    }
  }
  if (listed.empty()) return body;
  const detail::InputWeights weights(subject.model, layer, listed, subject.options.names);
  return body + strongest_names(layer.name, weights.names(), layer.units.width, !counts,
                                [&](Index unit) { return weights.pulls(unit); });
}

}  // namespace

Html strongest_names(const std::string& layer, const std::vector<std::string>& names, Index units,
                     bool either_way, FunctionRef<std::vector<float>(Index)> pulls) {
  constexpr Index most_units = 18, most_searched = 2000;
  const Index names_each = either_way ? 6 : 9;
  std::vector<Html> lists;
  std::vector<float> strengths;
  for (Index unit = 0; unit < std::min(units, most_searched); ++unit) {
    const std::vector<float> own = pulls(unit);
    std::vector<float> sizes = own;
    for (float& size : sizes) size = either_way ? std::abs(size) : std::max(size, 0.0F);
    const std::vector<Index> top = detail::highest(sizes, names_each);
    Html chips;
    float strength = 0;
    for (const Index at : top) {
      if (sizes[at] == 0) break;
      const char* const sign = !either_way ? "" : own[at] > 0 ? "↑ " : "↓ ";
      chips += chip(sign + names[at], sizes[at] / sizes[top[0]], own[at] > 0 ? "up" : "down");
      strength += sizes[at];
    }
    lists.push_back(
        markup("<li><small>{}</small><div class='chips'>{}</div></li>\n", unit + 1, chips));
    strengths.push_back(strength);
  }
  Html shown_units;
  for (const Index unit : detail::highest(strengths, most_units)) shown_units += lists[unit];
  return panels(panel(
      name_of(layer) + ", pretrained",
      units_among(most_units, units, "strongest") + ", each with the inputs that move it most",
      markup("<ul class='units'>{}</ul>", shown_units)));
}

Section filters_section(const Subject& subject) {
  Section section{"Filters",
                  "What the lowest units respond to. Amber raises a unit, and blue lowers it."};
  std::size_t count = 0;
  for (const Index layer : subject.graph().hidden()) {
    const Html filters = layer_filters(subject, subject.graph()[layer]);
    section.body += filters;
    if (!filters.empty() && ++count == most_inputs_shown) break;
  }
  return section;
}

}  // namespace dbn::page
