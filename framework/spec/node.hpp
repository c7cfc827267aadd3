#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <dbn/base/index.hpp>

namespace dbn {

struct Location {
  std::string source;  ///< a file's name, or "--set"; empty for what the library made itself
  Index line = 0;      ///< from 1; 0 if there is none

  /// Throws InputError with "source:line: message".
  [[noreturn]] void fail(std::string_view message) const;
};

/// A YAML value of bounded size and depth that knows where it was written.
struct Node {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;            ///< of a scalar
  std::vector<Node> children;  ///< of a list or map
  std::string key;             ///< if this is an entry of a map
  Location where;              ///< of the key, if there is one

  static Node scalar(std::string text);
  static Node list(std::vector<Node> items = {});
  static Node list_of(const std::vector<std::string>& texts);
  static Node map();

  /// The entry of a map, or null.
  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  /// Adds or replaces an entry. A null node becomes a map.
  Node& set(std::string name, Node value);
  void erase(std::string_view name);

  /// Compares content, wherever it was written.
  bool operator==(const Node& other) const;
};

}  // namespace dbn
