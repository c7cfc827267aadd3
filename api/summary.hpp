#pragma once

#include <string>

#include <dbn/evaluation.hpp>
#include <dbn/likelihood.hpp>
#include <dbn/training.hpp>

// Results in words, for people to read.
namespace dbn {

/// Layers, columns, target, how training went, and the settings.
std::string summarise(const Model& model);
std::string summarise(const Evaluation& evaluation);
std::string summarise(const Likelihood& likelihood);
std::string summarise(const CrossValidation& scores);

/// Every key, with the defaults filled in and the layers as in `pinned`.
Node effective_settings(const Description& description, const Node& pinned);

}  // namespace dbn
