#include <dbn/spec/node.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <dbn/base/error.hpp>

namespace dbn {

void Location::fail(std::string_view message) const {
  if (source.empty()) throw InputError(std::string(message));
  if (line == 0) throw InputError(fmt::format("{}: {}", source, message));
  throw InputError(fmt::format("{}:{}: {}", source, line, message));
}

Node Node::scalar(std::string text) { return {.kind = Kind::scalar, .text = std::move(text)}; }

Node Node::list(std::vector<Node> items) {
  for (Node& item : items) item.key.clear();
  return {.kind = Kind::list, .children = std::move(items)};
}

Node Node::list_of(const std::vector<std::string>& texts) {
  Node node = list();
  for (const std::string& text : texts) node.children.push_back(scalar(text));
  return node;
}

Node Node::map() { return {.kind = Kind::map}; }

const Node* Node::find(std::string_view name) const {
  if (kind != Kind::map) return nullptr;
  const auto entry = std::ranges::find(children, name, &Node::key);
  return entry == children.end() ? nullptr : &*entry;
}

Node* Node::find(std::string_view name) {
  return const_cast<Node*>(std::as_const(*this).find(name));
}

Node& Node::set(std::string name, Node value) {
  if (kind == Kind::null) kind = Kind::map;
  if (kind != Kind::map) where.fail("expected a map of keys and values");
  value.key = std::move(name);
  if (Node* entry = find(value.key)) return *entry = std::move(value);
  return children.emplace_back(std::move(value));
}

void Node::erase(std::string_view name) {
  if (const Node* entry = find(name)) children.erase(children.begin() + (entry - children.data()));
}

bool Node::operator==(const Node& other) const {
  const auto same = [](const Node& a, const Node& b) { return a.key == b.key && a == b; };
  return kind == other.kind && text == other.text &&
         std::ranges::equal(children, other.children, same);
}

}  // namespace dbn
