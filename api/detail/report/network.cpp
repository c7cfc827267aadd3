#include <algorithm>
#include <cmath>

#include <dbn/base/words.hpp>
#include <dbn/detail/report/sections.hpp>

namespace dbn::page {
namespace {

constexpr double box_height = 40, level_height = 66, box_gap = 14;

struct Place {
  Index level = 0;  ///< 0 is the lowest
  double width = 0, middle = 0, top = 0;
};

std::string box_name(const Box& box) { return shortened(box.name, 22); }
std::string box_detail(const Box& box) {
  return grouped(box.units) + " " + shortened(box.type, 22);
}

// Each box lies above its parents, and as near as can be below its children.
std::vector<Place> levels_of(const std::vector<Box>& boxes) {
  std::vector<Place> places(boxes.size());
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    for (const Index parent : boxes[b].parents) {
      places[b].level = std::max(places[b].level, places[parent].level + 1);
    }
  }
  std::vector<std::optional<Index>> ceilings(boxes.size());
  for (Index b = std::ssize(boxes) - 1; b >= 0; --b) {
    const Index level = places[b].level = ceilings[b].value_or(places[b].level);
    for (const Index parent : boxes[b].parents) {
      ceilings[parent] = std::min(ceilings[parent].value_or(level), level - 1);
    }
  }
  return places;
}

// Boxes are wider for more units. Those of a level stand in the order of their children.
std::vector<Place> lay_out(const std::vector<Box>& boxes) {
  std::vector<Place> places = levels_of(boxes);
  const double most = std::ranges::max(boxes, {}, &Box::units).units;
  const Index highest = std::ranges::max(places, {}, &Place::level).level;
  std::vector<std::vector<Index>> levels(highest + 1);
  for (Index b = 0; b < std::ssize(boxes); ++b) levels[places[b].level].push_back(b);
  const bool chain = levels.size() == boxes.size();
  std::vector<double> wanted(boxes.size());
  for (Index level = highest; level >= 0; --level) {
    std::ranges::stable_sort(levels[level], {}, [&](Index b) { return wanted[b]; });
    double right = 0;
    for (const Index b : levels[level]) {
      const double text =
          std::max(8.5 * box_name(boxes[b]).size(), 6.5 * box_detail(boxes[b]).size());
      places[b].width = std::max(text + 20, (chain ? 320 : 170) * std::sqrt(boxes[b].units / most));
      places[b].middle = right + places[b].width / 2;
      places[b].top = (highest - level) * level_height;
      right += places[b].width + box_gap;
    }
    for (const Index b : levels[level]) {
      places[b].middle -= (right - box_gap) / 2;
      for (const Index parent : boxes[b].parents) wanted[parent] = places[b].middle;
    }
  }
  return places;
}

// Weights join all of one box to all of another. One that passes a level bends round it.
Html band(const Place& parent, const Place& child, double reach) {
  const double from = parent.top, to = child.top + box_height, middle = (from + to) / 2;
  if (child.level > parent.level + 1) {
    const double side = parent.middle < child.middle ? -1 : 1;
    const double x0 = parent.middle + side * parent.width / 2,
                 x1 = child.middle + side * child.width / 2;
    const double y0 = from + box_height / 2, y1 = to - box_height / 2, out = side * (reach + 40);
    return markup("<path class='skip' d='M{} {}C{} {} {} {} {} {}'/>", x0, y0, out, y0, out, y1, x1,
                  y1);
  }
  const double a = parent.width / 2 - 8, b = child.width / 2 - 8;
  return markup("<path d='M{} {}C{} {} {} {} {} {}H{}C{} {} {} {} {} {}Z'/>", parent.middle - a,
                from, parent.middle - a, middle, child.middle - b, middle, child.middle - b, to,
                child.middle + b, child.middle + b, middle, parent.middle + a, middle,
                parent.middle + a, from);
}

const char* colour_of(const Vertex& vertex) {
  if (vertex.is_target() || role<HeadLayer>(*vertex.layer) != nullptr) return "c1";
  return vertex.block ? "c2" : vertex.decodes ? "c4" : "c0";
}

Html column_notes(const Schema& schema) {
  std::vector<std::vector<Html>> rows(1);
  const auto add = [&](const Html& name, const std::string& text) {
    rows.push_back({name, markup("<p>{}</p>", text)});
  };
  for (Index b = 0; b < std::ssize(schema.blocks()) && rows.size() <= most_layers_shown; ++b) {
    add(name_of(schema.blocks()[b].name), schema.describe(b));
  }
  std::vector<std::string> constants;
  for (const ConstantColumn& column : schema.constant_columns()) constants.push_back(column.name);
  for (const auto& [title, names] :
       {std::pair("target", schema.target().columns), std::pair("classes", schema.target().classes),
        std::pair("IDs", schema.id_columns()), std::pair("constant", constants)}) {
    if (!names.empty()) add(title, list_quoted(names));
  }
  return table_of(rows);
}

}  // namespace

Html diagram(const std::vector<Box>& boxes) {
  const std::vector<Place> places = lay_out(boxes);
  double reach = 0, height = 0;
  for (const Place& place : places) {
    reach = std::max(reach, std::abs(place.middle) + place.width / 2);
    height = std::max(height, place.top + box_height + 4);
  }
  Html bands, drawn;
  double half = reach + box_gap;
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    const Place& at = places[b];
    for (const Index parent : boxes[b].parents) {
      bands += band(places[parent], at, reach);
      if (at.level > places[parent].level + 1) half = reach + 40;
    }
    const Html frame =
        markup("x='{}' width='{}' height='{}' rx='9'", -at.width / 2, at.width, box_height);
    const Html loop = boxes[b].lateral
                          ? markup("<path class='loop' d='M{} 12c16-4 16 20 0 16'/>", at.width / 2)
                          : "";
    drawn += markup(
        "<g class='{}' transform='translate({} {})'><rect {}/>{}"
        "<text class='name' y='17'>{}</text><text y='32'>{}</text></g>\n",
        boxes[b].colour, at.middle, at.top, frame, loop, box_name(boxes[b]), box_detail(boxes[b]));
  }
  return markup(
      "<div class='scroll'><svg class='diagram' viewBox='{} -2 {} {}' role='img' aria-label='The "
      "layer graph' style='max-width:{}px;min-width:{}px'>{}{}</svg></div>",
      -half, 2 * half, height, 2.2 * half, 1.4 * half, bands, drawn);
}

Section network_section(const Subject& subject) {
  std::vector<Box> boxes;
  for (const Vertex& vertex : subject.graph().vertices()) {
    boxes.push_back({vertex.name, vertex.units.width, vertex.units.type.name(), colour_of(vertex),
                     vertex.parents});
  }
  for (const Coupling& coupling : subject.couplings) {
    if (coupling.from == coupling.to) boxes[coupling.to].lateral = true;
  }
  const char* const machine =
      "A Boltzmann machine. A loop marks a layer whose units are coupled to each other.";
  return {"Network", subject.couplings.empty() ? "" : machine,
          panels(panel("Layers", "from the inputs at the bottom upwards", diagram(boxes)) +
                 panel("Columns", "how the data is read", column_notes(subject.graph().schema())))};
}

}  // namespace dbn::page
