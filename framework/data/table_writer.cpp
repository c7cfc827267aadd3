#include <dbn/data/table_writer.hpp>

#include <fmt/format.h>

#include <optional>
#include <utility>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/bytes.hpp>
#include <dbn/data/writers.hpp>

namespace dbn {
namespace {

std::pair<Index, Index> size_of(const ColumnBlock& block) {
  if (const auto* texts = std::get_if<Texts>(&block)) return {std::ssize(*texts), 1};
  if (const auto* doubles = std::get_if<Doubles>(&block)) return {std::ssize(*doubles), 1};
  const Tensor* floats = std::get<const Tensor*>(block);
  return {floats->rows, floats->columns};
}

bool is_standard_output(const std::filesystem::path& path) {
  return path.empty() || path == "-" || path == "/dev/stdout";
}

}  // namespace

Index ResultShape::add(Blocks blocks) {
  std::optional<Index> added;
  Index given = 0;
  for (const ColumnBlock& block : blocks) {
    const auto [height, width] = size_of(block);
    if (added.value_or(height) != height) throw InputError("the blocks of a result differ in rows");
    added = height;
    given += width;
  }
  if (given != columns) {
    throw InputError(fmt::format("a result of {} got {}", count_of(columns, "column"), given));
  }
  written += *added;
  return *added;
}

void ResultShape::check_complete() const {
  if (written == rows) return;
  throw InputError(fmt::format("a result of {} got {}", count_of(rows, "row"), written));
}

std::unique_ptr<TableWriter> TableWriter::open(const std::filesystem::path& path,
                                               std::vector<std::string> names, Index rows) {
  if (names.empty()) throw InputError("a result needs at least one column");
  check_ending(path);
  const std::string ending = format_ending(path);
  if (is_standard_output(path)) return open_csv_writer({}, ',', names, rows);
  if (ending == "npy") return open_npy_writer(path, std::move(names), rows);
  return open_csv_writer(path, ending == "tsv" ? '\t' : ',', names, rows);
}

void TableWriter::check_ending(const std::filesystem::path& path) {
  const std::string ending = format_ending(path);
  if (is_standard_output(path) || ending == "csv" || ending == "tsv") return;
  if (ending == "npy" && !has_gzip_ending(path)) return;
  throw InputError(fmt::format(
      "cannot write {}: expected the ending .csv, .tsv, .csv.gz, .tsv.gz or .npy", path.string()));
}

}  // namespace dbn
