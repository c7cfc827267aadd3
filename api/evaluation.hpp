#pragma once

#include <optional>
#include <string>
#include <vector>

#include <dbn/model.hpp>

namespace dbn {

/// A score beside that of a model that ignores its inputs: the training rows' commonest class,
/// class shares or mean.
struct Score {
  double value = 0;
  double baseline = 0;
};

struct ClassScore {
  std::string label;
  Index rows = 0;
  std::optional<double> precision;  ///< none if the class is never predicted
  std::optional<double> recall;     ///< none if it has no rows
};

struct TargetScore {
  std::string name;
  Score rmse;
  Score r2;
};

/// A classifier, a regressor and a model without a head each fill their own part.
struct Evaluation {
  Index rows = 0;  ///< those that were scored: rows without a target are not

  std::optional<Score> accuracy;
  std::optional<Score> log_loss;  ///< over the rows whose class the model knows
  std::vector<ClassScore> classes;
  std::vector<std::vector<Index>> confusion;  ///< [true][predicted], in the order of `classes`

  std::optional<Score> rmse;  ///< over all target cells
  std::optional<Score> r2;    ///< the mean over the targets
  std::vector<TargetScore> targets;

  std::optional<Score> reconstruction_error;

  /// The scores above that are there, by name.
  std::vector<std::pair<std::string, Score>> scores() const;
};

Evaluation evaluate(const Model& model, const Data& data);

}  // namespace dbn
