#include <dbn/spec/yaml.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <dbn/base/words.hpp>

namespace dbn {
namespace {

void relocate(Node& node, const Location& where) {
  node.where = where;
  for (Node& child : node.children) relocate(child, where);
}

Node& item_of(Node& list, std::string_view step, const Location& where) {
  std::vector<std::string> names;
  for (Node& item : list.children) {
    const Node* name = item.find("name");
    if (name == nullptr) continue;
    if (name->text == step) return item;
    names.push_back(name->text);
  }
  for (std::size_t at = 0; at < list.children.size(); ++at) {
    if (step == std::to_string(at + 1)) return list.children[at];
  }
  where.fail(fmt::format("{} has no item {}; {}its {} may be given by number, from 1",
                         quote(list.key), quote(step),
                         names.empty() ? "" : "it has " + list_of(names) + ", and ",
                         count_of(std::ssize(list.children), "item")));
}

Node& step_into(Node& parent, std::string_view step, const Location& where) {
  if (parent.kind == Node::Kind::list) return item_of(parent, step, where);
  if (parent.kind == Node::Kind::scalar) {
    where.fail(fmt::format("{} holds the single value {}, so it has no key {}", quote(parent.key),
                           quote(parent.text), quote(step)));
  }
  Node* entry = parent.find(step);
  return entry != nullptr ? *entry : parent.set(std::string(step), {.where = where});
}

}  // namespace

void apply_override(Node& root, std::string_view assignment) {
  const Location where{"--set"};
  const std::size_t equals = assignment.find('=');
  const std::string path = fmt::format(".{}.", assignment.substr(0, equals));
  if (equals == std::string_view::npos || path.find("..") != std::string::npos) {
    where.fail("expected KEY=VALUE, as in pretrain.epochs=5, but got " + quote(assignment));
  }
  if (std::ranges::count(path, '.') > most_yaml_depth) {
    where.fail(fmt::format("{} is nested over {} levels deep", quote(assignment), most_yaml_depth));
  }
  Node value = parse_yaml(assignment.substr(equals + 1), where.source);
  relocate(value, where);

  Node* target = &root;
  for (std::string_view rest = std::string_view(path).substr(1); !rest.empty();) {
    const std::string_view step = rest.substr(0, rest.find('.'));
    target = &step_into(*target, step, where);
    rest.remove_prefix(step.size() + 1);
  }
  value.key = target->key;
  *target = std::move(value);
}

}  // namespace dbn
