#pragma once

#include <memory>
#include <string>
#include <vector>

#include <dbn/graph/layer.hpp>

// The `layers:` list of a description.
namespace dbn {

/// The layers, parents first. Adds to `list` what it left to defaults: names, and the input layer,
/// which goes last so that the others keep their numbers.
std::vector<std::shared_ptr<const Layer>> read_layers(Node& list, const Node& pretrain);

/// Declares a section with the keys of all kinds, so that an error can say where a key belongs.
void declare_layer_keys(Options& options);

std::string document_layer_kinds();

}  // namespace dbn
