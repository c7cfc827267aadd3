#include <dbn/graph/description.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <dbn/base/words.hpp>
#include <dbn/graph/layer_list.hpp>
#include <dbn/spec/yaml.hpp>

namespace dbn {
namespace {

void forget_lines(Node& node) {
  node.where.line = 0;
  for (Node& child : node.children) forget_lines(child);
}

}  // namespace

void Settings::declare(Options& options) {
  options.add("seed", seed, {0, 9e15}, "Fixes every random number.");
  options.choice("precision", precision, {"auto", "f32", "bf16", "int8"},
                 "The operands of the products in training and sampling. `auto` is the fastest "
                 "that costs no quality.");
  options.add(
      "cache_mb", cache_mb, {0, 1e9},
      "Memory for the outputs of lower layers in pretraining. Past it they are recomputed.");
  options.add("plugin_path", plugin_path, "Folders with unit plugins, relative to this file.");
  options.add("layers", layers, "a list", "The layers, each a map with the keys of its `type`.");
  options.section("data", [&](Options& inner) { data.declare(inner); }, "What the columns are.");
  options.section(
      "pretrain", [&](Options& inner) { pretrain.declare(inner); },
      "Greedy training of each hidden layer.");
  options.section(
      "finetune", [&](Options& inner) { finetune.declare(inner); },
      "Training of the unfolded net.");
}

Description::Description(Node tree, std::filesystem::path folder)
    : tree_(std::move(tree)), folder_(std::move(folder)) {
  read_options(tree_, "", [&](Options& options) { settings_.declare(options); },
               {[](Options& options) { declare_layer_keys(options); }});
  if (settings_.layers.kind != Node::Kind::list || settings_.layers.children.empty()) {
    (tree_.find("layers") != nullptr ? settings_.layers : tree_)
        .where.fail("'layers' must be a list of layers, such as [{type: rbm, size: 500}]");
  }
  const Node* pretrain = tree_.find("pretrain");
  layers_ = read_layers(settings_.layers, pretrain != nullptr ? *pretrain : Node());
  for (Node& entry : tree_.children) {
    if (entry.key == "layers") entry.children = settings_.layers.children;
  }

  std::vector<std::string> hidden;
  for (const auto& layer : layers_) {
    if (role<HiddenLayer>(*layer) != nullptr) hidden.push_back(layer->name);
  }
  for (const std::string& name : settings_.finetune.freeze) {
    if (std::ranges::find(hidden, name) != hidden.end()) continue;
    tree_.find("finetune")
        ->find("freeze")
        ->where.fail(fmt::format("{} is no hidden layer; {}", quote(name), suggest(name, hidden)));
  }
}

Description Description::read(const std::filesystem::path& path) {
  return Description(read_yaml(path), std::filesystem::absolute(path).parent_path());
}

Description Description::parse(std::string_view yaml, const std::string& source) {
  return Description(parse_yaml(yaml, source));
}

Description Description::stored(std::string_view yaml, const std::string& source) {
  Node tree = parse_yaml(yaml, source);
  forget_lines(tree);
  return Description(std::move(tree));
}

Description Description::with(const std::vector<std::string>& assignments) const {
  Node tree = tree_;
  for (const std::string& assignment : assignments) apply_override(tree, assignment);
  return Description(std::move(tree), folder_);
}

Description Description::with(const std::string& path, const Node& value) const {
  return with({path + "=" + to_line(value)});
}

Description Description::with_head(const std::string& type) const {
  if (head() != nullptr) return with("layers." + head()->name + ".type", Node::scalar(type));
  Node entry = Node::map();
  entry.set("type", Node::scalar(type));
  entry.set("from", Node::scalar(layers_.back()->name));
  Node list = settings_.layers, tree = tree_;
  list.children.push_back(std::move(entry));
  tree.set("layers", std::move(list));
  return Description(std::move(tree), folder_);
}

const HeadLayer* Description::head() const {
  for (const auto& layer : layers_) {
    if (const auto* head = role<HeadLayer>(*layer)) return head;
  }
  return nullptr;
}

Task Description::task(bool with_head) const {
  Task found = Task::none;
  for (const auto& layer : layers_) {
    if (layer->task() == Task::none || (layer.get() == head() && !with_head)) continue;
    if (found != Task::none && layer->task() != found) {
      layer->where.fail("the target cannot be both classes and values");
    }
    found = layer->task();
  }
  return found;
}

std::vector<std::filesystem::path> Description::plugin_folders() const {
  std::vector<std::filesystem::path> folders;
  for (const std::string& folder : settings_.plugin_path) folders.push_back(folder_ / folder);
  return folders;
}

std::string Description::reference() {
  Settings defaults;
  return document_options([&](Options& options) { defaults.declare(options); }) +
         document_layer_kinds();
}

}  // namespace dbn
