#include <fmt/format.h>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/csv/body.hpp>
#include <dbn/data/csv/cell_storage.hpp>
#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/formats.hpp>

namespace dbn {
namespace {

using csv::Body;
using csv::Head;
using csv::Record;

/// One way to line a labels file up with its inputs.
struct Reading {
  Head head;
  Body body;
  bool keeps_empty_rows = false;
};

/// The likeliest head, and then the other one if the first line could be a name or a label.
std::vector<Head> possible_heads(std::string_view text, const std::string& source,
                                 ReadOptions options, const Table& inputs) {
  std::vector heads{csv::read_head(text, source, options, Observer::silent())};
  const bool named = !heads.front().names.empty();
  const bool from_pandas = inputs.name(0) == "0" && text.starts_with('0');
  if (named ? heads.front().header_guessed : from_pandas) {
    options.header = !named;
    heads.push_back(csv::read_head(text, source, options, Observer::silent()));
  }
  return heads;
}

std::vector<Reading> readings_of(std::string_view text, const std::vector<Head>& heads,
                                 Index rows) {
  std::vector<Reading> readings;
  for (const Head& head : heads) {
    Body body(text, head);
    const Index lacking = rows - std::ssize(body.records);
    if (lacking == 0 || lacking == body.empty_between ||
        lacking == body.empty_between + body.empty_after) {
      readings.push_back({head, std::move(body), lacking > 0});
    }
  }
  return readings;
}

/// `rows` records, in which the empty rows of the file stand as missing cells.
std::vector<Record> with_empty_rows(const Reading& reading, Index text_size, Index rows) {
  std::vector<Record> records;
  for (const Record& record : reading.body.records) {
    for (Index above = record.empty_above; above > 0; --above) {
      records.push_back({text_size, record.line - above});
    }
    records.push_back(record);
  }
  Index line = records.empty() ? reading.head.body.line : records.back().line + 1;
  while (std::ssize(records) < rows) records.push_back({text_size, line++});
  return records;
}

/// "line 3", "lines 3 and 7".
std::string name_lines(const std::vector<Index>& lines) {
  std::vector<std::string> numbers;
  for (const Index line : lines) numbers.push_back(std::to_string(line));
  return (lines.size() == 1 ? "line " : "lines ") + list_of(numbers);
}

}  // namespace

Sheet parse_csv(const Bytes& text, const std::string& source, const ReadOptions& options,
                Observer& observer) {
  const Head head = csv::read_head(text.view, source, options, observer);
  Body body(text.view, head);
  std::vector<Index> gaps = body.gaps();
  Table table = make_table(text, source, head, std::move(body.records), options.decimal, observer);
  if (!body.header_lines.empty()) {
    observer.note(fmt::format("{}: left out the repeated header in {}", source,
                              name_lines(body.header_lines)));
  }
  if (!gaps.empty()) {
    const std::string message =
        fmt::format("{}: {} left out; write NA in a row that stands for missing values", source,
                    count_of(body.empty_between, "empty row"));
    // In one column, an empty row and a missing cell look the same.
    table.columns() == 1 ? observer.warn(message) : observer.note(message);
  }
  return {std::move(table), std::move(gaps), head.delimiter};
}

Table parse_csv_labels(const Bytes& text, const std::string& source, const ReadOptions& options,
                       const Sheet& inputs, Observer& observer) {
  ReadOptions own{.decimal = options.decimal};
  if (inputs.delimiter == ';') own.delimiter = ';';  // so that 1,5 is one label
  const Index rows = inputs.table.rows();
  const std::vector<Head> heads = possible_heads(text.view, source, own, inputs.table);
  std::vector<Reading> readings = readings_of(text.view, heads, rows);
  if (readings.empty() && (text.view.starts_with("0\n") || text.view.starts_with("0\r"))) {
    own.header = true;  // pandas calls a series without a name 0
    readings = readings_of(text.view, {csv::read_head(text.view, source, own, observer)}, rows);
    if (!readings.empty()) observer.note(source + ": by the count of rows, line 1 is a header");
  }
  if (readings.empty()) {  // the caller reports the two counts
    return make_table(text, source, heads.front(), Body(text.view, heads.front()).records,
                      own.decimal, observer);
  }
  Reading& reading = readings.front();
  const std::vector<Index> gaps = reading.body.gaps();
  const bool gaps_differ =
      !gaps.empty() && !inputs.gaps.empty() && (reading.keeps_empty_rows || gaps != inputs.gaps);
  if (readings.size() > 1 || gaps_differ) {
    throw InputError(fmt::format(
        "{}: its empty lines leave open which label goes with which row of {}; delete them, or "
        "write NA where a value is missing",
        source, inputs.table.source()));
  }
  if (reading.keeps_empty_rows) {
    observer.note(source + ": its empty lines are read as missing labels");
    reading.body.records = with_empty_rows(reading, std::ssize(text.view), rows);
  }
  return make_table(text, source, reading.head, std::move(reading.body.records), own.decimal,
                    observer);
}

Table Table::from_cells(std::vector<std::string> names,
                        const std::vector<std::vector<std::string>>& rows, char decimal) {
  const Index columns = names.empty() && !rows.empty() ? std::ssize(rows[0]) : std::ssize(names);
  std::string text;
  csv::Grid grid;
  for (const std::vector<std::string>& row : rows) {
    if (std::ssize(row) != columns || columns == 0) {
      throw InputError(fmt::format("data, row {}: expected {}, got {}", grid.records.size() + 1,
                                   count_of(std::max<Index>(columns, 1), "cell"), row.size()));
    }
    grid.records.push_back({.offset = std::ssize(text)});
    for (const std::string& cell : row) {
      csv::append_cell(text, cell);
      text += ',';
    }
    text.back() = '\n';
  }
  grid.text = Bytes::of(std::move(text));
  return csv::plain_table({.columns = columns, .names = std::move(names)}, std::move(grid),
                          decimal);
}

}  // namespace dbn
