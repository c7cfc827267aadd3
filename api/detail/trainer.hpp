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

/// What training reads.
struct TrainingRows {
  EncodedRows inputs;
  EncodedTargets targets;  ///< of the first part. To an autoencoder all rows are labelled alike.

  /// Leaves in `parts` only the rows that this process holds.
  TrainingRows(const Graph& graph, std::span<Data> parts, Observer& observer,
               const Team& team = Team::alone());
};

/// Adds the stages that the description asks for to `tensors`, which are named as a model's are.
Tensors finetune_stages(const Graph& graph, Tensors tensors, const TrainingRows& rows,
                        const std::optional<Data>& valid, const Monitor& monitor);

/// Pretrains, and then does the above if it `finetunes`.
Tensors train_stages(const Graph& graph, const TrainingRows& rows, bool finetunes,
                     const std::optional<Data>& valid, const Monitor& monitor);

/// f32 or bf16.
Precision training_precision(const Settings& settings);
/// For the weights of these hidden vertices: that, or int8 if it was asked for or costs them no
/// quality.
Precision layer_precision(const Graph& graph, std::span<const Index> vertices);

/// Resumes the checkpoint of `options`, or says what becomes of one that is there.
Checkpoint open_checkpoint(const TrainOptions& options, std::function<std::string()> fingerprint);

}  // namespace dbn::detail
