#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <dbn/spec/node.hpp>

namespace dbn {

/// One YAML document as a tree. Repeated keys and input past the limits are refused.
Node parse_yaml(std::string_view text, const std::string& source);
Node read_yaml(const std::filesystem::path& path);

/// Text that parse_yaml() turns back into the same tree.
std::string to_yaml(const Node& node);

/// Applies "pretrain.epochs=5". In a list, a step is an item's `name` or its number from 1:
/// "layers.h1.size=200". The value is YAML.
void apply_override(Node& root, std::string_view assignment);

}  // namespace dbn
