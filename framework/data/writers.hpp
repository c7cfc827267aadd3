#pragma once

#include <dbn/data/table_writer.hpp>

// What the formats of TableWriter share.
namespace dbn {

using Texts = std::span<const std::string>;
using Doubles = std::span<const double>;
using Blocks = std::span<const ColumnBlock>;

/// Calls `visit` with each cell of a row: a float, a double or a string.
template <class Visit>
void for_each_cell(Blocks blocks, Index row, Visit visit) {
  for (const ColumnBlock& block : blocks) {
    if (const auto* texts = std::get_if<Texts>(&block)) {
      visit((*texts)[row]);
    } else if (const auto* doubles = std::get_if<Doubles>(&block)) {
      visit((*doubles)[row]);
    } else {
      for (const float value : std::get<const Tensor*>(block)->row(row)) visit(value);
    }
  }
}

/// Holds the caller to the shape that it gave to TableWriter::open().
struct ResultShape {
  Index rows = 0;
  Index columns = 0;
  Index written = 0;

  /// Counts the blocks as written, and returns their number of rows.
  Index add(Blocks blocks);
  void check_complete() const;
};

/// An empty path is standard output.
std::unique_ptr<TableWriter> open_csv_writer(const std::filesystem::path& path, char delimiter,
                                             const std::vector<std::string>& names, Index rows);
std::unique_ptr<TableWriter> open_npy_writer(const std::filesystem::path& path,
                                             std::vector<std::string> names, Index rows);

}  // namespace dbn
