#include <dbn/data/data.hpp>

#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/formats.hpp>

namespace dbn {
namespace {

/// The table of an array file. Magic bytes tell first, then the ending.
std::optional<Table> parse_array(const Bytes& bytes, const std::filesystem::path& path) {
  const std::string ending = format_ending(path);
  if (bytes.view.starts_with("PK\3\4")) {
    throw InputError(path.string() +
                     " is a zip archive, as .npz and .xlsx files are. Save each array with "
                     "numpy.save, a workbook as CSV, or unpack it");
  }
  if (is_idx(bytes.view)) return parse_idx(bytes, path);
  if (is_npy(bytes.view) || ending == "npy") return parse_npy(bytes, path);
  if (ending == "idx") return parse_idx(bytes, path);
  return std::nullopt;
}

bool is_libsvm(std::string_view text, const std::string& ending) {
  if (ending == "svm" || ending == "libsvm" || ending == "svmlight") return true;
  return ending != "csv" && ending != "tsv" && looks_like_libsvm(text);
}

/// Sets `labels` if the file holds some apart from its table.
Sheet read_inputs(const std::filesystem::path& path, const ReadOptions& options,
                  std::optional<Table>& labels, Observer& observer) {
  Bytes bytes = read_file(path);
  if (std::optional<Table> array = parse_array(bytes, path)) return {*array};
  const Bytes text = to_utf8(std::move(bytes), path, options.encoding);
  if (!is_libsvm(text.view, format_ending(path))) return parse_csv(text, path, options, observer);
  const Data data = parse_libsvm(text.view, path, observer);
  labels = data.labels;
  return {data.table};
}

Table read_labels(const std::filesystem::path& path, const ReadOptions& options,
                  const Sheet& inputs, Observer& observer) {
  Bytes bytes = read_file(path);
  if (std::optional<Table> array = parse_array(bytes, path)) return *array;
  const Bytes text = to_utf8(std::move(bytes), path, options.encoding);
  return parse_csv_labels(text, path, options, inputs, observer);
}

void check_same_rows(const Table& inputs, const Table& labels, std::string_view hint) {
  if (inputs.rows() == labels.rows()) return;
  throw InputError(fmt::format("expected one label for each row, but {} has {} and {} has {}{}",
                               inputs.source(), count_of(inputs.rows(), "row"), labels.source(),
                               count_of(labels.rows(), "label"), hint));
}

}  // namespace

Data::Data(Table inputs, std::optional<Table> targets)
    : table(std::move(inputs)), labels(std::move(targets)) {
  if (labels) check_same_rows(table, *labels, "");
}

Data Data::read(const std::filesystem::path& path, const std::filesystem::path& labels,
                const ReadOptions& options, Observer& observer) {
  std::optional<Table> targets;
  const Sheet inputs = read_inputs(path, options, targets, observer);
  if (!labels.empty()) {
    targets = read_labels(labels, options, inputs, observer);
    check_same_rows(inputs.table, *targets,
                    inputs.gaps.empty() ? "" : "; an empty row counts only if you write NA in it");
  }
  return {inputs.table, targets};
}

void Data::require_rows() const {
  if (rows() == 0) throw InputError(table.source() + " has no rows");
}

Data Data::select(const std::vector<Index>& rows) const {
  Data selected(table.select(rows), labels ? std::optional(labels->select(rows)) : std::nullopt);
  if (weights.empty()) return selected;
  for (const Index row : rows) selected.weights.push_back(weights.at(row));
  return selected;
}

Data Data::counted() const {
  if (weights.empty()) return *this;
  if (std::ssize(weights) != rows()) {
    throw InputError(fmt::format("expected one weight for each row, but got {} for {}",
                                 count_of(std::ssize(weights), "weight"), count_of(rows(), "row")));
  }
  std::vector<Index> kept;
  for (Index row = 0; row < rows(); ++row) {
    if (!std::isfinite(weights[row]) || weights[row] < 0) {
      throw InputError(fmt::format("a weight must be finite and 0 or more, but row {} has {}",
                                   row + 1, weights[row]));
    }
    if (weights[row] > 0) kept.push_back(row);
  }
  if (kept.empty()) throw InputError("all weights are zero, so no row counts");
  return std::ssize(kept) == rows() ? *this : select(kept);
}

}  // namespace dbn
