#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <dbn/base/tensor.hpp>

namespace dbn {

/// Columns of a result that stand side by side: one of texts, one of doubles, or several of floats.
using ColumnBlock =
    std::variant<std::span<const std::string>, std::span<const double>, const Tensor*>;

/// Writes a result a few rows at a time. A file appears only when finish() has run.
class TableWriter {
 public:
  /// The path's ending picks the format. An empty path gives CSV on standard output.
  /// Throws InputError at once for an unknown ending or a path that cannot be written.
  static std::unique_ptr<TableWriter> open(const std::filesystem::path& path,
                                           std::vector<std::string> names, Index rows);
  /// Throws InputError for an ending that open() would refuse.
  static void check_ending(const std::filesystem::path& path);
  virtual ~TableWriter() = default;

  /// The next rows. The blocks' columns, left to right, are those named in open().
  virtual void write(std::span<const ColumnBlock> blocks) = 0;
  virtual void finish() = 0;
};

}  // namespace dbn
