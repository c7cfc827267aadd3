#include <dbn/data/csv/cell_storage.hpp>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <exception>
#include <mutex>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/limits.hpp>

namespace dbn::csv {
namespace {

// Texts and missing cells are both NaN. Its lowest bit tells them apart.
constexpr std::uint64_t text_bits = 0x7FF8'0000'0000'0001;

bool is_text(double value) { return std::bit_cast<std::uint64_t>(value) == text_bits; }

Outline with_rows(Outline outline, const Grid& grid) {
  outline.layout = Table::Layout::cells;
  outline.rows = std::ssize(grid.records);
  return outline;
}

/// The common case, read in place: a bare number up to the delimiter.
bool take_bare_number(Cells& cells, std::string_view text, char decimal, double& value) {
  const char* start = text.data() + cells.offset();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal);
  const char* stop =
      fast_float::from_chars_advanced(start, text.data() + text.size(), value, options).ptr;
  return stop != start && !std::isnan(value) && cells.take_length(stop - start);
}

}  // namespace

/// What one thread has seen.
struct CellStorage::Tally {
  std::vector<Index> text_counts;
  bool comma_numbers = false;
};

CellStorage::CellStorage(Outline outline, Grid grid, const std::string& decimals)
    : Storage(with_rows(std::move(outline), grid)),
      grid_(std::move(grid)),
      landmarks_a_row_(divide_up(this->outline().columns, landmark_step)) {
  check_room();
  const Index rows = this->outline().rows;
  values_ = std::make_unique_for_overwrite<double[]>(rows * this->outline().columns);
  landmarks_ = std::make_unique_for_overwrite<Index[]>(rows * landmarks_a_row_);
  parse(decimals);
}

/// A wide header over many short rows must not claim memory for cells that are not there.
void CellStorage::check_room() const {
  const Index size = std::ssize(grid_.text.view);
  for (Index row = 0; row < outline().rows; ++row) {
    const Index start = grid_.records[row].offset;
    const Index end = row + 1 < outline().rows ? grid_.records[row + 1].offset : size;
    if (start < size && end - start < outline().columns - 1) refuse_ragged(row);
  }
}

void CellStorage::parse(const std::string& decimals) {
  const Index columns = outline().columns;
  text_counts_.assign(columns, 0);
  std::mutex mutex;
  // The file's first fault is the one to report, whichever thread meets it.
  Index faulty_from = outline().rows;
  std::exception_ptr fault;
  parallel_ranges(outline().rows, [&](Index begin, Index end) {
    Tally tally{std::vector<Index>(columns)};
    try {
      for (Index row = begin; row < end; ++row) parse_row(row, decimals, tally);
    } catch (const InputError&) {
      const std::scoped_lock lock(mutex);
      if (begin < faulty_from) fault = std::current_exception();
      faulty_from = std::min(faulty_from, begin);
    }
    const std::scoped_lock lock(mutex);
    for (Index c = 0; c < columns; ++c) text_counts_[c] += tally.text_counts[c];
    comma_numbers_ |= tally.comma_numbers;
  });
  if (fault) std::rethrow_exception(fault);
  parallel_jobs(columns, [&](Index column) { settle_placeholders(column); });
}

void CellStorage::parse_row(Index row, const std::string& decimals, Tally& tally) {
  const std::string_view text = grid_.text.view;
  const Index columns = outline().columns;
  const Index start = grid_.records[row].offset;
  double* values = &values_[row * columns];
  Index* landmark = &landmarks_[row * landmarks_a_row_];
  Cells cells(text, start, grid_.delimiter);
  for (Index skipped = 0; skipped < grid_.index_cells; ++skipped) cells.take();
  for (Index column = 0; column < columns; ++column) {
    if (cells.done() && start < std::ssize(text)) refuse_ragged(row);
    if (column % landmark_step == 0) *landmark++ = cells.offset();
    const char decimal = decimals[column];
    if (decimal == grid_.delimiter || !take_bare_number(cells, text, decimal, values[column])) {
      values[column] = parse_cell(cells, row, column, decimal, tally);
    }
  }
  while (!cells.done()) {
    if (!trim(cells.take().bytes).empty()) refuse_ragged(row);
  }
}

double CellStorage::parse_cell(Cells& cells, Index row, Index column, char decimal,
                               Tally& tally) const {
  const RawCell cell = cells.take();
  if (cells.unclosed()) {
    throw InputError(place(row, column) + ": a quote opens here and is never closed");
  }
  if (std::ssize(cell.bytes) > limits::cell_bytes) {
    throw InputError(fmt::format("{}: the cell is past the limit of {} MiB", place(row, column),
                                 limits::cell_bytes / limits::mebibyte));
  }
  std::string_view text = trim(cell.bytes);
  if (is_escaped(text)) text.remove_prefix(1);
  const std::optional<double> number = read_number(text, decimal);
  if (!tally.comma_numbers && text.find(',') != std::string_view::npos) {
    tally.comma_numbers = number || read_number(text, ',');
  }
  if (number) return *number;
  if (means_missing(text)) return NAN;
  ++tally.text_counts[column];
  return std::bit_cast<double>(text_bits);
}

/// "None" and "-" are missing in a column that otherwise holds numbers alone.
void CellStorage::settle_placeholders(Index column) {
  if (text_counts_[column] == 0) return;
  const auto value = [&](Index row) -> double& {
    return values_[row * outline().columns + column];
  };
  bool has_number = false;
  for (Index row = 0; row < outline().rows; ++row) {
    if (is_text(value(row)) && !may_mean_missing(text(row, column))) return;
    has_number |= !std::isnan(value(row));
  }
  if (!has_number) return;
  for (Index row = 0; row < outline().rows; ++row) {
    if (is_text(value(row))) value(row) = NAN;
  }
  text_counts_[column] = 0;
}

void CellStorage::refuse_ragged(Index row) const {
  Index found = 0;
  for (Cells cells(grid_.text.view, grid_.records[row].offset, grid_.delimiter); !cells.done();
       ++found) {
    cells.take();
  }
  const Index expected = grid_.index_cells + outline().columns;
  const bool cut = found < expected;
  const Index column = std::clamp<Index>(found - grid_.index_cells, 0, outline().columns - 1);
  throw InputError(fmt::format(
      "{}: the row {}: expected {}, got {}. {}, or set the layout with --delimiter, --decimal or "
      "--skip",
      place(row, column), cut ? "ends before this column" : "goes on past this last column",
      count_of(expected, "cell"), found,
      cut ? "Complete or delete the line"
          : "Put quotes around a cell that holds " + quote({&grid_.delimiter, 1})));
}

void CellStorage::numbers(Index row, Index first_column, std::span<double> out) const {
  std::copy_n(values_.get() + row * outline().columns + first_column, out.size(), out.begin());
}

std::string CellStorage::text(Index row, Index column) const {
  const Index landmark = landmarks_[row * landmarks_a_row_ + column / landmark_step];
  Cells cells(grid_.text.view, landmark, grid_.delimiter);
  for (Index skipped = 0; skipped < column % landmark_step; ++skipped) cells.take();
  return cells.take().text();
}

bool CellStorage::missing(Index row, Index column) const {
  const double value = values_[row * outline().columns + column];
  return std::isnan(value) && !is_text(value);
}

Table plain_table(Outline outline, Grid grid, char decimal) {
  const std::string decimals(outline.columns, decimal);
  return Table(std::make_shared<CellStorage>(std::move(outline), std::move(grid), decimals));
}

}  // namespace dbn::csv
