#include <dbn/data/table_storage.hpp>

#include <algorithm>

#include <dbn/data/array.hpp>

namespace dbn {
namespace {

class ExtractedCells final : public Table::Storage {
 public:
  ExtractedCells(Outline shape, const Table& table, std::span<const Index> rows)
      : Storage(std::move(shape)), values_(rows.size() * table.columns()) {
    for (Index c = 0; c < table.columns(); ++c) text_counts_.push_back(table.text_count(c));
    for (Index r = 0; r < std::ssize(rows); ++r) {
      table.numbers(rows[r], 0, std::span(values_).subspan(cell(r, 0), table.columns()));
      for (Index c = 0; c < table.columns(); ++c) {
        texts_ += table.text(rows[r], c);
        text_starts_.push_back(texts_.size());
        missing_.push_back(table.missing(rows[r], c));
      }
    }
  }

  void numbers(Index row, Index first_column, std::span<double> out) const override {
    std::copy_n(values_.begin() + cell(row, first_column), out.size(), out.begin());
  }
  std::string text(Index row, Index column) const override {
    const Index at = cell(row, column);
    return texts_.substr(text_starts_[at], text_starts_[at + 1] - text_starts_[at]);
  }
  bool missing(Index row, Index column) const override { return missing_[cell(row, column)]; }
  Index text_count(Index column) const override { return text_counts_[column]; }

 private:
  Index cell(Index row, Index column) const { return row * outline().columns + column; }

  std::vector<double> values_;
  std::string texts_;
  std::vector<std::size_t> text_starts_{0};
  std::vector<bool> missing_;
  std::vector<Index> text_counts_;
};

// `read(row, values)` fills one row.
template <class Number, class Read>
Table extract_array(Outline outline, char kind, std::span<const Index> rows, Read read) {
  const auto values = std::make_shared<std::vector<Number>>(rows.size() * outline.columns);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    read(rows[r], std::span(*values).subspan(r * outline.columns, outline.columns));
  }
  const std::string_view bytes(reinterpret_cast<const char*>(values->data()),
                               values->size() * sizeof(Number));
  return array_table({bytes, values}, {.kind = kind, .size = sizeof(Number)}, std::move(outline));
}

}  // namespace

Table Table::extract(std::span<const Index> rows) const {
  Outline outline = storage_->outline();
  outline.rows = std::ssize(rows);
  if (layout() == Layout::cells) {
    return Table(std::make_shared<ExtractedCells>(std::move(outline), *this, rows));
  }
  if (layout() == Layout::sparse) {
    SparseMatrix matrix{columns()};
    for (const Index row : rows) {
      const auto [indices, values] = sparse_row(row);
      for (std::size_t i = 0; i < values.size(); ++i) matrix.add(indices[i], values[i]);
      matrix.end_row();
    }
    return sparse_table(std::move(matrix), std::move(outline), {});
  }
  if (layout() == Layout::bytes) {
    return extract_array<std::uint8_t>(outline, 'u', rows,
                                       [&](Index row, std::span<std::uint8_t> out) {
                                         std::copy_n(byte_row(row), out.size(), out.begin());
                                       });
  }
  if (!rows.empty() && float_row(rows.front()) != nullptr) {
    return extract_array<float>(outline, 'f', rows, [&](Index row, std::span<float> out) {
      std::copy_n(float_row(row), out.size(), out.begin());
    });
  }
  return extract_array<double>(outline, 'f', rows,
                               [&](Index row, std::span<double> out) { numbers(row, 0, out); });
}

}  // namespace dbn
