#include <dbn/base/words.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/spec/yaml.hpp>
#include <dbn/summary.hpp>

namespace dbn::page {
namespace {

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
