#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/column_match.hpp>
#include <dbn/columns/encoded_rows.hpp>
#include <dbn/columns/label_copies.hpp>
#include <dbn/columns/target_columns.hpp>

namespace dbn {
namespace columns {
namespace {

constexpr Index most_classes = 10'000;
constexpr Index fewest_for_lone_classes = 10;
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

void check_not_an_input(const InputCoding& inputs, const TargetCoding& coding, const Data& data,
                        const TargetColumns& found) {
  const std::vector<LabelCopy> copies = find_label_copies(data, found);
  if (coding.places.empty() && copies.empty()) return;
  const ColumnMatch match(inputs, coding, data);
  std::vector<bool> is_target(data.table.columns());
  for (const Index place : coding.places) is_target[place] = true;
  for (const LabelCopy& copy : copies) is_target[copy.column] = true;
  for (const BlockCoding& block : inputs.codings) {
    for (const Index source : block.sources.expand()) {
      const Index column = match.find(source);
      if (column < 0 || !is_target[column]) continue;
      if (!copies.empty() && std::ranges::count(inputs.label_copies, source) > 0) continue;
      throw InputError(fmt::format(
          "the model has learned from {0} as an input, so it cannot predict {1}; pretrain with "
          "--target {0} to keep that column out",
          quote(data.table.name(column)),
          copies.empty() ? "it" : "labels with its name or its values"));
    }
  }
}

/// Gives "in 90 labelled rows" and so on, and warns of words that read as missing.
std::string count_labelled(const TargetColumns& found, Observer& observer) {
  const Table& table = *found.table;
  Index unlabelled = 0;
  Index worded = 0;
  std::string example;
  for (Index row = 0; row < table.rows(); ++row) {
    const auto is_missing = [&](Index column) { return table.missing(row, column); };
    if (!std::ranges::all_of(found.places, is_missing)) continue;
    ++unlabelled;
    const Cell cell = found.cell(row, 0);
    if (table.layout() != Table::Layout::cells || cell.text().empty()) continue;
    if (worded++ == 0) example = cell.describe();
  }
  if (worded > 0) {
    observer.warn(fmt::format(
        "{}, which means missing and leaves {} unlabelled; if it is a class, give it another name",
        example, count_of(worded, "row")));
  }
  return "in " + count_of(table.rows() - unlabelled, "labelled row") +
         (unlabelled > 0 ? ", beside " + count_of(unlabelled, "unlabelled row") : "");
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
  std::vector<std::string> twins, lone;
  for (const Index level : tally.commonest(most_classes)) {
    coding.classes.add(tally.levels[level]);
    coding.target.classes.push_back(tally.levels[level].text);
    coding.target.class_shares.push_back(static_cast<double>(tally.counts[level]) / tally.total);
    if (tally.counts[level] == 1) lone.push_back(tally.levels[level].text);
    if (!folded.add(tally.levels[level])) twins.push_back(tally.levels[level].text);
  }
  observer.note(fmt::format("target: {} classes ({}) {}", tally.distinct(),
                            list_quoted(coding.target.classes), count_labelled(found, observer)));
  // In a truth table, every class may well have one row.
  if (!lone.empty() && tally.total >= fewest_for_lone_classes) {
    observer.warn(fmt::format("{} has classes with a single row, too few to learn from: {}",
                              label_of(found, 0), list_quoted(lone)));
  }
  if (!twins.empty()) {
    observer.warn(fmt::format(
        "{} has classes that differ from another only in case or in how a number is written: {}",
        label_of(found, 0), list_quoted(twins)));
  }
}

void fit_scales(const TargetColumns& found, Target& target, Observer& observer) {
  std::vector<std::string> names;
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
    names.push_back(found.table->name(found.places[t]));
  }
  observer.note(fmt::format("target: {} ({}) {}", count_of(std::ssize(names), "number"),
                            list_quoted(names), count_labelled(found, observer)));
}

void encode_classes(const TargetColumns& found, const Levels& classes, EncodedTargets& encoded) {
  Levels unseen(Levels::Case::exact);
  encoded.classes.assign(found.table->rows(), -1);
  for (Index row = 0; row < found.table->rows(); ++row) {
    const Cell cell = found.cell(row, 0);
    if (!is_label(cell)) continue;
    Index level = classes.match(cell);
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
  columns::check_not_an_input(*inputs_, coding, data, found);
  coding.task = task;
  if (task == Task::classification) columns::fit_classes(found, coding, observer);
  if (task == Task::regression) columns::fit_scales(found, coding.target, observer);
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
        target.columns.empty() ? "" : "the column " + list_quoted(target.columns) + " or "));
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
