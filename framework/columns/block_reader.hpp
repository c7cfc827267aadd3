#pragma once

#include <memory>
#include <span>

#include <dbn/columns/column_view.hpp>
#include <dbn/columns/findings.hpp>

namespace dbn::columns {

/// A row of a table, and where its encoded values go.
struct RowRequest {
  Index row;
  float* to;
};

/// The most rows of one call to BlockReader::read().
inline constexpr Index most_requests = 128;

/// One block of one table, as encoded values. The block's coding must outlive it.
class BlockReader {
 public:
  /// Checks every cell, and picks the fastest way to read this kind of table.
  static std::unique_ptr<const BlockReader> open(const InputBlock& block, const BlockCoding& coding,
                                                 ColumnView view, Findings& findings);
  virtual ~BlockReader() = default;

  /// Writes the inputs [first, first + count) of each row.
  virtual void read(std::span<const RowRequest> rows, Index first, Index count) const = 0;
  /// Adds the non-zeros of a row to the open row of `out`.
  virtual void append(Index row, SparseMatrix& out) const;
};

}  // namespace dbn::columns
