#pragma once

#include <optional>
#include <string>
#include <vector>

#include <dbn/recommender.hpp>

// A model as one HTML page, which needs no other file, no network and no script.
namespace dbn {

struct ReportOptions {
  std::string title;
  std::vector<std::string> names;  ///< in place of the columns' own, as in top_columns()
  Index seed = 1;
};

/// With `data` the page also shows scores, reconstructions, unit activity and a map of the
/// features. It then holds a few of the data's rows. Labels colour the map, also for a model
/// without a head.
std::string report(const Model& model, const std::optional<Data>& data = {},
                   const ReportOptions& options = {});

std::string report(const Recommender& recommender, const std::optional<Data>& ratings = {},
                   const ReportOptions& options = {});

}  // namespace dbn
