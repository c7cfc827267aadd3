#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <dbn/base/tensor.hpp>
#include <dbn/compute/sparse_matrix.hpp>

namespace dbn {

/// The non-zeros of one row, by rising index.
struct SparseRow {
  std::span<const std::int32_t> indices;
  std::span<const float> values;
};

/// Rows and columns of cells, as they were read. Immutable, cheap to copy, safe across threads.
/// A cell is a number, a text or missing.
class Table {
 public:
  class Storage;

  enum class Layout {
    cells,   ///< CSV: numbers and texts
    array,   ///< numbers alone
    bytes,   ///< rows of unsigned bytes, such as images: byte_row() is never null
    sparse,  ///< numbers alone, zero where nothing is stored
  };

  explicit Table(std::shared_ptr<const Storage> storage);
  /// NaN is missing.
  explicit Table(Tensor values, std::vector<std::string> names = {});
  /// See first_index().
  explicit Table(SparseMatrix values, Index first_index = 1);
  /// Row-major values that must outlive the table. Nothing is copied.
  static Table view(std::span<const float> values, Index columns,
                    std::vector<std::string> names = {});
  /// Cells as a CSV file would hold them.
  static Table from_cells(std::vector<std::string> names,
                          const std::vector<std::vector<std::string>>& rows, char decimal = '.');

  /// These rows, in this order. Nothing is copied.
  Table select(std::vector<Index> rows) const;
  /// A copy of these rows that does not keep the others alive.
  Table extract(std::span<const Index> rows) const;

  Index rows() const;
  Index columns() const;
  Layout layout() const;
  /// The shape of one row: {28, 28} for images, else {columns()}.
  std::vector<Index> row_shape() const;
  /// The file's name, or "data".
  const std::string& source() const;

  /// Without a header, column c is called x{first_index() + c}.
  bool has_header() const;
  /// 1, or 0 for a LIBSVM file that uses the index 0. Column c of table `a` is the same feature as
  /// column c + a.first_index() - b.first_index() of table `b`.
  Index first_index() const;
  std::string name(Index column) const;
  std::vector<std::string> names() const;
  std::optional<Index> find(const std::string& name) const;
  /// Every text() of one column. Throws InputError for an unknown name.
  std::vector<std::string> texts(const std::string& name) const;

  /// Cells [first_column, first_column + out.size()) of a row. Texts and missing cells give NaN.
  void numbers(Index row, Index first_column, std::span<double> out) const;
  double number(Index row, Index column) const;
  /// A cell as it was typed, unquoted and trimmed, even "NA". Arrays print their number.
  std::string text(Index row, Index column) const;
  /// Whether a cell is empty, or a usual spelling of a missing value.
  bool missing(Index row, Index column) const;
  /// How many cells of a column are texts. May count rows that select() left out.
  Index text_count(Index column) const;

  /// A whole row without conversion, or null if the table does not hold its numbers in that type.
  const std::uint8_t* byte_row(Index row) const;
  const float* float_row(Index row) const;
  /// Empty unless the layout is sparse.
  SparseRow sparse_row(Index row) const;

  /// "sales.csv, line 12, column 'price'", for messages.
  std::string place(Index row, Index column) const;

 private:
  Index stored(Index row) const { return selection_ ? (*selection_)[row] : row; }

  std::shared_ptr<const Storage> storage_;
  std::shared_ptr<const std::vector<Index>> selection_;
};

}  // namespace dbn
