#pragma once

#include <dbn/model.hpp>

// What each `finetune.method` asks of a description.
namespace dbn::detail {

/// Under up-down a classifier on the top RBM becomes that RBM's label.
Description with_label_for_up_down(const Description& description);

/// Throws InputError for what would otherwise fail, or be ignored, after hours of pretraining.
void check_method(const Graph& graph);

/// A model's description with the assignments of finetune(). Keys that were meant for one method
/// are not handed on to another.
Description for_finetuning(const Model& model, const std::vector<std::string>& assignments);

/// The stages of `model` that fine-tuning it as `graph` starts from, named as a model's are.
Tensors finetuning_start(const Model& model, const Graph& graph, Observer& observer);

}  // namespace dbn::detail
