#pragma once

#include <optional>

#include <dbn/finetune/examples.hpp>
#include <dbn/train/checkpoint.hpp>

namespace dbn {

/// Puts a head of zeros on the pretrained layers, or takes a decoder from among them, and trains
/// the whole by backprop. Where the description leaves the length open, `validation`, a holdout or
/// cross-validation chooses it. Returns the tensors of every layer, and warns if a head is no
/// better than the baseline.
Tensors finetune_graph(const Graph& graph, Tensors pretrained, Precision precision,
                       const Examples& training, std::optional<Examples> validation,
                       const Monitor& monitor);

}  // namespace dbn
