#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <dbn/anneal.hpp>
#include <dbn/generation.hpp>
#include <dbn/likelihood.hpp>

namespace dbn::cli {

/// A command line, parsed. Each command fills the fields that it has options for.
struct Arguments {
  using Path = std::filesystem::path;
  using Command = void (*)(const Arguments&, const Runtime&);

  Command command = nullptr;
  Path description, model, data, output, folder;
  Path labels, valid, valid_labels;
  std::vector<Path> unlabelled;
  ReadOptions reading;

  std::vector<std::string> target;
  std::vector<std::string> assignments;  ///< --set
  std::optional<Index> seed;
  Index folds = 0;
  std::string group;
  bool resume = false;

  TransformOptions transform;
  std::vector<std::string> keep;
  std::vector<std::string> units;
  bool probabilities = false;
  bool json = false;
  bool check = false;

  bool likelihood = false;
  bool pseudo_likelihood = false;
  LikelihoodOptions measuring;
  SampleOptions sampling;
  std::vector<std::string> given;
  std::string given_class;
  std::optional<Index> count;  ///< -n or --top
  std::optional<Index> steps;
  Path names;

  ProblemFormat format = ProblemFormat::qubo;
  AnnealOptions annealing;

  Index threads = 0;
  std::vector<Path> plugin_path;
  bool quiet = false;
};

/// Throws InputError for a wrong call. If help was asked for, prints it and gives no command.
Arguments parse_arguments(int count, const char* const* words);

}  // namespace dbn::cli
