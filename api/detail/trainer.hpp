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

/// Adds the stages that the description asks for to `tensors`, which are named as a model's are.
/// `rows` start with those of `data`.
Tensors finetune_stages(const Graph& graph, Tensors tensors, const EncodedRows& rows,
                        const Data& data, const std::optional<Data>& valid, const Monitor& monitor);

/// Pretrains, and then does the above if it `finetunes`.
Tensors train_stages(const Graph& graph, const EncodedRows& rows, const Data& data, bool finetunes,
                     const std::optional<Data>& valid, const Monitor& monitor);

Precision training_precision(const Settings& settings);

/// Resumes the checkpoint of `options`, or says what becomes of one that is there.
Checkpoint open_checkpoint(const TrainOptions& options, std::function<std::string()> fingerprint);

}  // namespace dbn::detail
