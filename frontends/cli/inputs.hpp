#pragma once

#include <dbn/recommender.hpp>

#include "arguments.hpp"

// What a command line names: data, models and columns.
namespace dbn::cli {

/// Reads a file with the command's reading options. `names` help to find the header.
Data read_data(const Arguments& arguments, const Arguments::Path& path,
               const Arguments::Path& labels, std::vector<std::string> names, Observer& observer);

/// Reads DATA for a trained model.
Data read_data(const Arguments& arguments, const Model& model);

/// The truth may stand under another name than it did in training. If --target says so, its columns
/// become the labels.
Data with_named_target(const Arguments& arguments, const Model& model, const Data& data);

/// The lines of --names, or none.
std::vector<std::string> read_names(const Arguments& arguments);

/// Reads DATA for a recommender.
Data read_ratings(const Arguments& arguments, const Runtime& runtime);

/// --target and --seed in the form of --set.
std::vector<std::string> shortcuts(const Arguments& arguments, const Data& data);

/// Columns as they were named on the command line: "a,b" is two, unless one has that name.
std::vector<std::string> column_list(const std::vector<std::string>& given, const Table& table);

}  // namespace dbn::cli
