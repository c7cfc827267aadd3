#include <dbn/data/data.hpp>

#include <fmt/format.h>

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

Data Data::select(const std::vector<Index>& rows) const {
  return {table.select(rows), labels ? std::optional(labels->select(rows)) : std::nullopt};
}

}  // namespace dbn
