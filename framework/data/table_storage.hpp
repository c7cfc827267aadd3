#pragma once

#include <string>
#include <utility>
#include <vector>

#include <dbn/data/table.hpp>

namespace dbn {

/// What is known of a table apart from its cells.
struct Outline {
  std::string source = "data";
  Table::Layout layout = Table::Layout::array;
  Index rows = 0;
  Index columns = 0;
  std::vector<Index> row_shape;    ///< empty for flat rows
  std::vector<std::string> names;  ///< empty without a header
  Index first_index = 1;

  std::string name(Index column) const {
    return names.empty() ? "x" + std::to_string(first_index + column) : names[column];
  }
  /// Throws InputError unless there is a name for each column, or none at all.
  void check_names() const;
};

/// The cells behind a Table, whose functions these mirror. The defaults suit a table of numbers.
class Table::Storage {
 public:
  explicit Storage(Outline outline) : outline_(std::move(outline)) {}
  virtual ~Storage() = default;

  const Outline& outline() const { return outline_; }

  virtual void numbers(Index row, Index first_column, std::span<double> out) const = 0;
  double number(Index row, Index column) const;
  virtual std::string text(Index row, Index column) const = 0;
  virtual bool missing(Index row, Index column) const;
  virtual Index text_count(Index /*column*/) const { return 0; }

  virtual const std::uint8_t* byte_row(Index /*row*/) const { return nullptr; }
  virtual const float* float_row(Index /*row*/) const { return nullptr; }
  virtual SparseRow sparse_row(Index /*row*/) const { return {}; }

  /// The row's line in a text file, or 0.
  virtual Index line(Index /*row*/) const { return 0; }
  std::string place(Index row, Index column) const;

 private:
  Outline outline_;
};

/// `outline` gives the source and the first index. `lines` is empty or has an entry for each row.
Table sparse_table(SparseMatrix values, Outline outline, std::vector<Index> lines);

}  // namespace dbn
