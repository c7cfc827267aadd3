#pragma once

#include <optional>
#include <string>
#include <vector>

#include <dbn/spec/options.hpp>

namespace dbn {

/// The `data:` section of a description. Lists hold column names or patterns such as "px*".
struct DataSettings {
  std::vector<std::string> target;
  std::vector<std::string> ignore;
  std::vector<std::string> id;
  std::vector<std::string> numeric;
  std::vector<std::string> categorical;

  void declare(Options& options);
};

/// The values that a unit type can model.
struct Domain {
  enum class Kind { real, bounded, non_negative, one_hot, counts };
  Kind kind = Kind::real;
  float lowest = 0;  ///< bounded alone
  float highest = 1;
  Index levels = 0;  ///< bounded alone: how many states lie in the range; 0 for a continuum
};

enum class Scaling { automatic, none, standard, range };

/// What one input layer asks of the data.
struct InputRequest {
  std::string name;
  std::vector<std::string> columns;  ///< none: all that no other input takes
  std::optional<Domain> domain;      ///< none: chosen for each column
  std::string units;                 ///< the name of the unit type behind `domain`, for messages
  Scaling scale = Scaling::automatic;
  Location where;
};

enum class Task { none, classification, regression };

}  // namespace dbn
