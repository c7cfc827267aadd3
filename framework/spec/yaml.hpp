#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <dbn/spec/node.hpp>

namespace dbn {

/// Limits of one document. What an alias repeats counts again.
inline constexpr Index most_yaml_bytes = 1 << 20;
inline constexpr Index most_yaml_values = 100'000;
inline constexpr Index most_yaml_depth = 32;
inline constexpr Index most_yaml_key_bytes = 200;

/// One YAML document as a tree. Repeated keys, tags, `<<` and input past the limits are refused.
Node parse_yaml(std::string_view text, const std::string& source);
Node read_yaml(const std::filesystem::path& path);

/// Text that parse_yaml() turns back into the same tree.
std::string to_yaml(const Node& node);
/// The same on one line, in brackets and braces.
std::string to_line(const Node& node);

/// Applies "pretrain.epochs=5". In a list, a step is an item's `name` or its number from 1:
/// "layers.h1.size=200". The value is YAML.
void apply_override(Node& root, std::string_view assignment);

}  // namespace dbn
