#include <dbn/data/table.hpp>

#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/array.hpp>
#include <dbn/data/table_storage.hpp>

namespace dbn {
namespace {

Table float_table(std::span<const float> values, std::shared_ptr<const void> owner, Index rows,
                  Index columns, std::vector<std::string> names) {
  if (rows < 0 || columns < 0 || rows * columns != std::ssize(values)) {
    throw InputError(fmt::format("{} do not fill rows of {}", count_of(std::ssize(values), "value"),
                                 count_of(columns, "column")));
  }
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  return array_table({bytes, std::move(owner)}, {.kind = 'f', .size = sizeof(float)},
                     {.rows = rows, .columns = columns, .names = std::move(names)});
}

Table owning_table(Tensor values, std::vector<std::string> names) {
  const auto owner = std::make_shared<const Tensor>(std::move(values));
  return float_table(owner->values, owner, owner->rows, owner->columns, std::move(names));
}

}  // namespace

void Outline::check_names() const {
  if (names.empty() || std::ssize(names) == columns) return;
  throw InputError(fmt::format("got {} for {}", count_of(std::ssize(names), "name"),
                               count_of(columns, "column")));
}

double Table::Storage::number(Index row, Index column) const {
  double value = 0;
  numbers(row, column, {&value, 1});
  return value;
}

bool Table::Storage::missing(Index row, Index column) const {
  return std::isnan(number(row, column));
}

std::string Table::Storage::place(Index row, Index column) const {
  const Index at = line(row);
  return fmt::format("{}, {} {}, column {}", outline_.source, at > 0 ? "line" : "row",
                     at > 0 ? at : row + 1, quote(outline_.name(column)));
}

Table::Table(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {}

Table::Table(Tensor values, std::vector<std::string> names)
    : Table(owning_table(std::move(values), std::move(names))) {}

Table::Table(SparseMatrix values, Index first_index)
    : Table(sparse_table(std::move(values), {.first_index = first_index}, {})) {}

Table Table::view(std::span<const float> values, Index columns, std::vector<std::string> names) {
  const Index rows = columns > 0 ? std::ssize(values) / columns : 0;
  return float_table(values, nullptr, rows, columns, std::move(names));
}

Table Table::select(std::vector<Index> rows) const {
  for (Index& row : rows) {
    if (row < 0 || row >= this->rows()) {
      throw InputError(fmt::format("cannot select the row of index {}: {} has {}", row, source(),
                                   count_of(this->rows(), "row")));
    }
    row = stored(row);
  }
  Table selected(storage_);
  selected.selection_ = std::make_shared<const std::vector<Index>>(std::move(rows));
  return selected;
}

Index Table::rows() const {
  return selection_ ? std::ssize(*selection_) : storage_->outline().rows;
}

Index Table::columns() const { return storage_->outline().columns; }

Table::Layout Table::layout() const { return storage_->outline().layout; }

std::vector<Index> Table::row_shape() const {
  const std::vector<Index>& shape = storage_->outline().row_shape;
  return shape.empty() ? std::vector{columns()} : shape;
}

const std::string& Table::source() const { return storage_->outline().source; }

bool Table::has_header() const { return !storage_->outline().names.empty(); }

Index Table::first_index() const { return storage_->outline().first_index; }

std::string Table::name(Index column) const { return storage_->outline().name(column); }

void Table::numbers(Index row, Index first_column, std::span<double> out) const {
  storage_->numbers(stored(row), first_column, out);
}

double Table::number(Index row, Index column) const {
  return storage_->number(stored(row), column);
}

std::string Table::text(Index row, Index column) const {
  return storage_->text(stored(row), column);
}

bool Table::missing(Index row, Index column) const {
  return storage_->missing(stored(row), column);
}

Index Table::text_count(Index column) const { return storage_->text_count(column); }

const std::uint8_t* Table::byte_row(Index row) const { return storage_->byte_row(stored(row)); }

const float* Table::float_row(Index row) const { return storage_->float_row(stored(row)); }

SparseRow Table::sparse_row(Index row) const { return storage_->sparse_row(stored(row)); }

std::string Table::place(Index row, Index column) const {
  return storage_->place(stored(row), column);
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> all(columns());
  for (Index column = 0; column < columns(); ++column) all[column] = name(column);
  return all;
}

std::optional<Index> Table::find(const std::string& name) const {
  for (Index column = 0; column < columns(); ++column) {
    if (this->name(column) == name) return column;
  }
  return std::nullopt;
}

std::vector<std::string> Table::texts(const std::string& name) const {
  const std::optional<Index> column = find(name);
  if (!column) {
    throw InputError(source() + " has no column " + quote(name) + "; " + suggest(name, names()));
  }
  std::vector<std::string> all(rows());
  for (Index row = 0; row < rows(); ++row) all[row] = text(row, *column);
  return all;
}

}  // namespace dbn
