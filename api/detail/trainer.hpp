#pragma once

#include <dbn/training.hpp>

// The steps that train(), pretrain() and finetune() are made of.
namespace dbn::detail {

/// The main rows, then the unlabelled ones.
std::vector<Data> all_parts(const Data& data, const TrainOptions& options);

UnitLibrary library_for(const Description& description, const Runtime& runtime);

/// Chooses the encoding of the columns from `parts`, and of the target if a layer needs it.
Graph fit_graph(const Description& description, std::span<const Data> parts, bool with_head,
                const Runtime& runtime);

/// `rows` start with those of `data`.
Tensors finetune_layers(const Graph& graph, const Tensors& pretrained, const EncodedRows& rows,
                        const Data& data, const std::optional<Data>& valid, const Monitor& monitor);

/// Pretrains, and fine-tunes if `with_head`. Names the tensors as a model does.
Tensors train_stages(const Graph& graph, const EncodedRows& rows, const Data& data, bool with_head,
                     const std::optional<Data>& valid, const Monitor& monitor);

Precision training_precision(const Settings& settings);

/// Resumes the checkpoint of `options`, or says what becomes of one that is there.
Checkpoint open_checkpoint(const TrainOptions& options, std::function<std::string()> fingerprint);

}  // namespace dbn::detail
