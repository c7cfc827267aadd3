#include <dbn/data/csv/sample.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/limits.hpp>

namespace dbn::csv {
namespace {

using Kind = SampleCell::Kind;

constexpr Index most_rows = 200;
constexpr Index enough_rows = 20;
constexpr Index enough_bytes = limits::mebibyte / 4;

SampleCell classify(const RawCell& raw) {
  SampleCell cell{.text = raw.text(), .quoted = raw.quoted};
  if (cell.text.empty()) return cell;
  std::optional<double> number = read_number(cell.text, '.');
  if (!number) number = read_number(cell.text, ',');
  const bool missing = means_missing(cell.text) || may_mean_missing(cell.text);
  cell.kind = number ? Kind::number : missing ? Kind::missing : Kind::text;
  cell.value = number.value_or(0);
  return cell;
}

bool is_mostly_numbers(const SampleRow& row) { return 2 * row.count(Kind::text) < row.width(); }

/// Commas between texts or around quotes cannot be decimal marks.
bool shows_true_commas(const SampleRow& row) {
  return row.count(Kind::text) > 1 || std::ranges::any_of(row.cells, &SampleCell::quoted);
}

/// The share of rows that have the usual width, and the share of their cells that are no texts.
std::pair<double, double> score(const Sample& sample) {
  const Index width = sample.usual_width();
  if (width < 2) return {};
  double fitting = 0;
  double numeric = 0;
  for (const SampleRow& row : sample.rows) {
    if (row.width() != width) continue;
    ++fitting;
    numeric += 1 - static_cast<double>(row.count(Kind::text)) / width;
  }
  // Spaces part words too, so they are a delimiter only between numbers.
  if (sample.delimiter == ' ' && !is_mostly_numbers(sample.rows.back())) return {};
  return {fitting / sample.rows.size(), numeric / fitting};
}

}  // namespace

Index SampleRow::used_width() const {
  Index used = width();
  while (used > 0 && cells[used - 1].kind == Kind::empty) --used;
  return used;
}

Index SampleRow::count(Kind kind) const {
  return std::ranges::count(cells, kind, &SampleCell::kind);
}

Sample::Sample(std::string_view text, Position start, char separator) : delimiter(separator) {
  Records records(text, start, delimiter);
  while (const std::optional<Record> record = records.take()) {
    SampleRow& row = rows.emplace_back();
    row.start = {record->offset, record->line};
    row.end = records.position();
    Cells cells(text, record->offset, delimiter);
    while (!cells.done() && row.width() <= limits::csv_columns) {
      row.cells.push_back(classify(cells.take()));
      row.unclosed |= cells.unclosed();
    }
    const Index bytes = row.end.offset - start.offset;
    const Index count = std::ssize(rows);
    if (count == most_rows || (bytes > enough_bytes && count >= enough_rows) ||
        (bytes > enough_bytes * enough_rows && count >= 2)) {
      break;
    }
  }
}

Index Sample::usual_width() const {
  std::map<Index, Index> counts;
  for (const SampleRow& row : rows) ++counts[row.width()];
  std::pair<Index, Index> best;
  for (const auto& [width, count] : counts) best = std::max(best, {count, width});
  return best.second;
}

Sample best_sample(std::string_view text, Position start, char fallback, char decimal) {
  Sample best(text, start, fallback);
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    if (delimiter == fallback) continue;
    Sample sample(text, start, delimiter);
    if (delimiter == decimal && std::ranges::none_of(sample.rows, shows_true_commas)) continue;
    if (score(sample) > score(best)) best = std::move(sample);
  }
  return best;
}

}  // namespace dbn::csv
