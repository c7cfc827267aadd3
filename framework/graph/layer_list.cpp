#include <dbn/graph/layer_list.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <dbn/base/words.hpp>
#include <dbn/graph/description.hpp>

namespace dbn {
namespace {

using Layers = std::vector<std::shared_ptr<Layer>>;

constexpr std::size_t most_layers = 256;

bool is_input(const std::shared_ptr<Layer>& layer) { return role<InputLayer>(*layer) != nullptr; }

void declare_common(Options& options, std::string& type, Layer& layer) {
  options.add("type", type, "The kind of layer.");
  options.add("name", layer.name,
              "Letters, digits, `_` and `-`. By default the type; hidden layers add their number.");
  if (role<InputLayer>(layer) == nullptr) {
    options.add("from", layer.from, "The parents. By default the layer above.");
  }
}

std::shared_ptr<Layer> make_layer(const Node& entry) {
  std::vector<std::string> types;
  for (const LayerKind& kind : layer_kinds()) types.push_back(kind.type);
  const Node* type = entry.kind == Node::Kind::map ? entry.find("type") : nullptr;
  if (type == nullptr) entry.where.fail("each layer needs a 'type'; " + suggest("", types));
  const auto kind = std::ranges::find(layer_kinds(), type->text, &LayerKind::type);
  if (kind == layer_kinds().end()) {
    type->where.fail(
        fmt::format("unknown layer type {}; {}", quote(type->text), suggest(type->text, types)));
  }
  return kind->make();
}

std::shared_ptr<Layer> read_layer(Node& entry, const Node& pretrain,
                                  std::map<std::string, Index>& seen_of_type) {
  std::shared_ptr<Layer> layer = make_layer(entry);
  auto* hidden = dynamic_cast<HiddenLayer*>(layer.get());
  if (hidden != nullptr) {
    read_options(pretrain, "pretrain",
                 [&](Options& options) { hidden->pretraining.declare(options); });
  }
  layer->where = entry.where;
  std::string type = entry.find("type")->text;
  const auto declare = [&](Options& options) {
    declare_common(options, type, *layer);
    layer->declare(options);
  };
  const auto declare_top_level = [](Options& options) { Settings().declare(options); };
  read_options(entry, type, declare, {declare_top_level});

  const Index number = ++seen_of_type[type];
  if (layer->name.empty()) {
    layer->name = hidden != nullptr || number > 1 ? type + std::to_string(number) : type;
    entry.set("name", Node::scalar(layer->name));
  }
  // Names become parts of tensor and file names.
  const auto plain = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '_' || c == '-');
  };
  if (layer->name.size() > 64 || !std::ranges::all_of(layer->name, plain)) {
    entry.where.fail("a layer's name may hold up to 64 letters, digits, '_' and '-', but is " +
                     quote(layer->name));
  }
  return layer;
}

Node default_input(const Location& where) {
  const auto kind = std::ranges::find_if(layer_kinds(), [](const LayerKind& candidate) {
    const std::shared_ptr<Layer> layer = candidate.make();
    return is_input(layer) && role<InputLayer>(*layer)->request(UnitLibrary());
  });
  Node entry = Node::map();
  entry.where = where;
  entry.set("type", Node::scalar(kind->type));
  return entry;
}

// Orders the layers, and checks their links.
class Sorter {
 public:
  explicit Sorter(const Layers& layers) {
    for (const auto& layer : layers) {
      if (!by_name_.emplace(layer->name, layer).second) {
        layer->where.fail("two layers are named " + quote(layer->name));
      }
      names_.push_back(layer->name);
    }
    for (const auto& layer : layers) visit(layer);
  }

  std::vector<std::shared_ptr<const Layer>> sorted;

 private:
  void visit(const std::shared_ptr<Layer>& layer) {
    if (std::ranges::find(sorted, layer) != sorted.end()) return;
    if (const auto start = std::ranges::find(path_, layer->name); start != path_.end()) {
      std::string cycle;
      for (auto at = start; at != path_.end(); ++at) cycle += *at + " <- ";
      layer->where.fail("the layers form a cycle: " + cycle + layer->name);
    }
    path_.push_back(layer->name);
    for (const std::string& name : layer->from) visit(parent(*layer, name));
    path_.pop_back();
    sorted.push_back(layer);
  }

  const std::shared_ptr<Layer>& parent(const Layer& child, const std::string& name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
      child.where.fail(fmt::format("no layer is named {}; {}", quote(name), suggest(name, names_)));
    }
    if (role<HeadLayer>(*found->second) != nullptr) {
      child.where.fail(fmt::format("{} is a head, so no layer can follow it", quote(name)));
    }
    if (std::ranges::count(child.from, name) > 1) {
      child.where.fail(fmt::format("'from' names {} twice", quote(name)));
    }
    return found->second;
  }

  std::map<std::string, std::shared_ptr<Layer>> by_name_;
  std::vector<std::string> names_;
  std::vector<std::string> path_;
};

void check_ends(const Layers& layers) {
  bool has_head = false;
  for (const auto& layer : layers) {
    if (role<HeadLayer>(*layer) != nullptr && std::exchange(has_head, true)) {
      layer->where.fail("a net can have one head only");
    }
    const auto reads_it = [&](const auto& other) {
      return std::ranges::count(other->from, layer->name) > 0;
    };
    if (is_input(layer) && std::ranges::none_of(layers, reads_it)) {
      layer->where.fail(
          fmt::format("no layer reads the input {}; name it in a 'from'", quote(layer->name)));
    }
  }
}

}  // namespace

std::vector<LayerKind>& layer_kinds() {
  static std::vector<LayerKind> kinds;
  return kinds;
}

std::vector<std::shared_ptr<const Layer>> read_layers(Node& list, const Node& pretrain) {
  std::vector<Node>& entries = list.children;
  if (entries.size() > most_layers) {
    list.where.fail(fmt::format("a net can have {} layers at most", most_layers));
  }
  std::map<std::string, Index> seen_of_type;
  Layers layers;
  for (Node& entry : entries) layers.push_back(read_layer(entry, pretrain, seen_of_type));

  std::string above;
  const auto brings_data = [](const auto& layer) {
    return is_input(layer) && layer->task() == Task::none;
  };
  if (std::ranges::none_of(layers, brings_data)) {
    entries.push_back(default_input(list.where));
    layers.push_back(read_layer(entries.back(), pretrain, seen_of_type));
    above = layers.back()->name;
  }
  for (std::size_t i = 0; i < layers.size(); ++i) {
    Layer& layer = *layers[i];
    if (layer.from.empty() && !is_input(layers[i])) {
      if (above.empty()) layer.where.fail("no layer stands above this one, so it needs a 'from'");
      layer.from = {above};
      entries[i].set("from", Node::scalar(above));
    }
    above = layer.name;
  }
  Sorter sorter(layers);
  check_ends(layers);
  return std::move(sorter.sorted);
}

void declare_layer_keys(Options& options) {
  const auto declare_all = [](Options& keys) {
    for (const LayerKind& kind : layer_kinds()) kind.make()->declare(keys);
  };
  options.section("layers", declare_all, "");
}

std::string document_layer_kinds() {
  std::vector<LayerKind> kinds = layer_kinds();
  std::ranges::sort(kinds, {}, &LayerKind::type);
  std::string text;
  for (const LayerKind& kind : kinds) {
    const std::unique_ptr<Layer> layer = kind.make();
    std::string type = kind.type;
    text += fmt::format("\n## Layers of type `{}`\n\n{}\n\n", kind.type, kind.summary);
    text += document_options([&](Options& options) {
      declare_common(options, type, *layer);
      layer->declare(options);
    });
  }
  return text;
}

}  // namespace dbn
