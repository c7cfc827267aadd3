#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/column_match.hpp>
#include <dbn/columns/encoded_rows.hpp>
#include <dbn/columns/target_columns.hpp>

namespace dbn {
namespace columns {
namespace {

constexpr Index most_classes = 10'000;
constexpr double largest_target = 1e140;
constexpr double largest_scaled_target = 1e15;

std::string label_of(const TargetColumns& found, Index target) {
  return fmt::format("{}: the target {}", found.table->source(),
                     quote(found.table->name(found.places[target])));
}

bool is_label(const Cell& cell) { return std::isfinite(cell.value) || cell.is_text(); }

/// NaN if the cell is missing.
double regression_value(const Cell& cell) {
  if (cell.is_text() || std::abs(cell.value) > largest_target) {
    throw InputError(cell.describe() + ", but the target of a regressor must be a finite number");
  }
  return cell.value;
}

void check_not_an_input(const InputCoding& inputs, const TargetCoding& coding, const Data& data) {
  if (coding.places.empty()) return;
  const ColumnMatch match(inputs, coding, data);
  std::vector<bool> is_target(data.table.columns());
  for (const Index place : coding.places) is_target[place] = true;
  for (const BlockCoding& block : inputs.codings) {
    for (const Index source : block.sources.expand()) {
      const Index column = match.find(source);
      if (column < 0 || !is_target[column]) continue;
      const std::string name = quote(data.table.name(column));
      throw InputError(fmt::format(
          "the model has learned from {0} as an input, so it cannot predict it; pretrain with "
          "--target {0} to keep that column out",
          name));
    }
  }
}

/// Many distinct numbers that are fractional, or that are whole but no run of class numbers.
bool looks_continuous(const Tally& tally) {
  const std::vector<Level>& levels = tally.levels.all();
  if (!std::ranges::all_of(levels, [](const Level& level) { return level.value.has_value(); })) {
    return false;
  }
  const Index distinct = tally.distinct();
  const bool seldom_repeated = 2 * distinct > tally.total;
  if (std::ranges::any_of(levels,
                          [](const Level& l) { return *l.value != std::trunc(*l.value); })) {
    return distinct > 20 || (distinct > 5 && seldom_repeated);
  }
  const auto [lowest, highest] = std::ranges::minmax(levels, {}, &Level::value);
  const bool is_run = *highest.value - *lowest.value < 1.25 * static_cast<double>(distinct);
  return distinct > 20 && seldom_repeated && !is_run;
}

void check_classes(const Tally& tally, const std::string& label) {
  if (tally.total == 0) throw InputError(label + " is empty in every row");
  if (tally.distinct() == 1) {
    throw InputError(
        fmt::format("{} is {} in every labelled row, but a classifier needs two classes", label,
                    quote(tally.levels[0].text)));
  }
  if (looks_continuous(tally)) {
    throw InputError(fmt::format(
        "{} looks continuous, with {} in {}; use a regressor, or write the classes as text", label,
        count_of(tally.distinct(), "distinct number"), count_of(tally.total, "row")));
  }
  if (tally.distinct() > most_classes) {
    throw InputError(fmt::format("{} has more than {}, the limit for a classifier", label,
                                 count_of(most_classes, "distinct value")));
  }
}

void fit_classes(const TargetColumns& found, TargetCoding& coding, Observer& observer) {
  if (found.places.size() != 1) {
    throw InputError(fmt::format("{}: a classifier needs one column of classes, but got {}",
                                 found.table->source(), found.places.size()));
  }
  Tally tally{Levels(Levels::Case::exact)};
  for (Index row = 0; row < found.table->rows(); ++row) {
    if (const Cell cell = found.cell(row, 0); is_label(cell)) tally.add(cell);
  }
  check_classes(tally, label_of(found, 0));

  Levels folded;
  std::vector<std::string> twins;
  for (const Index level : tally.commonest(most_classes)) {
    coding.classes.add(tally.levels[level]);
    coding.target.classes.push_back(tally.levels[level].text);
    coding.target.class_shares.push_back(static_cast<double>(tally.counts[level]) / tally.total);
    if (!folded.add(tally.levels[level])) twins.push_back(tally.levels[level].text);
  }
  observer.note(fmt::format("target: {} classes ({}) in {}", tally.distinct(),
                            list_quoted(coding.target.classes),
                            count_of(tally.total, "labelled row")));
  if (!twins.empty()) {
    observer.warn(fmt::format("{} has classes that differ from another only in case: {}",
                              label_of(found, 0), list_quoted(twins)));
  }
}

void fit_scales(const TargetColumns& found, Target& target) {
  for (Index t = 0; t < std::ssize(found.places); ++t) {
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (Index row = 0; row < found.table->rows(); ++row) {
      const double value = regression_value(found.cell(row, t));
      if (std::isnan(value)) continue;
      const double step = value - mean;  // Welford's update
      mean += step / ++count;
      squares += step * (value - mean);
    }
    if (count == 0) throw InputError(label_of(found, t) + " is empty in every row");
    const double scale = squares > 0 ? std::sqrt(squares / count) : std::abs(mean);
    target.means.push_back(mean);
    target.scales.push_back(std::isnormal(scale) ? scale : 1);
  }
}

void encode_classes(const TargetColumns& found, const Levels& classes, EncodedTargets& encoded) {
  Levels unseen(Levels::Case::exact);
  encoded.classes.assign(found.table->rows(), -1);
  for (Index row = 0; row < found.table->rows(); ++row) {
    const Cell cell = found.cell(row, 0);
    if (!is_label(cell)) continue;
    Index level = classes.find(cell);
    if (level == Levels::none) {
      if (unseen.add(cell)) encoded.unseen_classes.push_back(cell.text());
      level = classes.size() + unseen.find(cell);
    }
    encoded.classes[row] = level;
    encoded.labelled.push_back(row);
  }
}

void encode_values(const TargetColumns& found, const Target& target, EncodedTargets& encoded) {
  encoded.values = Tensor(found.table->rows(), std::ssize(target.means));
  for (Index row = 0; row < encoded.values.rows; ++row) {
    bool labelled = false;
    for (Index t = 0; t < encoded.values.columns; ++t) {
      const double z = (regression_value(found.cell(row, t)) - target.means[t]) / target.scales[t];
      encoded.values(row, t) =
          static_cast<float>(std::clamp(z, -largest_scaled_target, largest_scaled_target));
      labelled = labelled || !std::isnan(z);
    }
    if (labelled) encoded.labelled.push_back(row);
  }
}

}  // namespace
}  // namespace columns

void Schema::fit_target(const Data& data, const std::vector<std::string>& columns, Task task,
                        Observer& observer) {
  const columns::TargetColumns found = columns.empty() && !data.labels
                                           ? matching_targets(data, *inputs_, *target_)
                                           : columns::named_targets(data, columns);
  if (found.table == nullptr && task != Task::none) {
    throw InputError(data.table.source() +
                     " has no target: name its column with --target or data.target, or give "
                     "--labels");
  }
  columns::TargetCoding coding = place_targets(data, found);
  columns::check_not_an_input(*inputs_, coding, data);
  coding.task = task;
  if (task == Task::classification) columns::fit_classes(found, coding, observer);
  if (task == Task::regression) columns::fit_scales(found, coding.target);
  target_ = std::make_shared<const columns::TargetCoding>(std::move(coding));
}

bool has_targets(const Schema& schema, const Data& data) {
  return matching_targets(data, schema.input_coding(), schema.target_coding()).table != nullptr;
}

EncodedTargets encode_targets(const Schema& schema, const Data& data) {
  const Target& target = schema.target();
  if (schema.task() == Task::none) throw InputError("the model has no classifier or regressor");
  const auto found = matching_targets(data, schema.input_coding(), schema.target_coding());
  if (found.table == nullptr) {
    throw InputError(fmt::format(
        "{} has no target: expected {}--labels", data.table.source(),
        target.columns.empty() ? ""
                               : "the column " + columns::list_quoted(target.columns) + " or "));
  }
  const Index expected = std::max<Index>(std::ssize(target.means), 1);
  if (std::ssize(found.places) != expected) {
    throw InputError(fmt::format("{} has {}, but the model predicts {}", found.table->source(),
                                 count_of(std::ssize(found.places), "target column"), expected));
  }
  EncodedTargets encoded;
  if (schema.task() == Task::classification) {
    columns::encode_classes(found, schema.target_coding().classes, encoded);
  } else {
    columns::encode_values(found, target, encoded);
  }
  return encoded;
}

}  // namespace dbn
