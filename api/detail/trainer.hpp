#pragma once

#include <dbn/training.hpp>

// The steps that train(), pretrain() and finetune() are made of.
namespace dbn::detail {

/// The main rows, then the unlabelled ones.
std::vector<Data> all_parts(const Data& data, const TrainOptions& options);

/// Chooses the columns' encoding from `parts`, and the target's too if `with_target`.
Graph fit_graph(const Description& description, std::span<const Data> parts, bool with_target,
                const Runtime& runtime);

Tensors pretrain_layers(const Graph& graph, const EncodedRows& rows, const Monitor& monitor);

/// `rows` start with those of `data`.
Tensors finetune_layers(const Graph& graph, const Tensors& pretrained, const EncodedRows& rows,
                        const Data& data, const std::optional<Data>& valid, const Monitor& monitor);

/// Pretrains, and fine-tunes if the graph has its head. Names the tensors as a model does.
Tensors train_stages(const Graph& graph, const EncodedRows& rows, const Data& data,
                     const std::optional<Data>& valid, const Monitor& monitor);

Precision training_precision(const Graph& graph);

}  // namespace dbn::detail
