#include <dbn/data/csv/head.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/bytes.hpp>
#include <dbn/data/csv/first_row.hpp>
#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/limits.hpp>

namespace dbn::csv {
namespace {

using Kind = SampleCell::Kind;

constexpr Index most_titles = 50;

void check_options(const ReadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    throw InputError("--decimal expects '.' or ',', got " + quote({&*options.decimal, 1}));
  }
  if (options.skip.value_or(0) < 0) {
    throw InputError(fmt::format("--skip expects a number of lines, got {}", *options.skip));
  }
}

void check_delimiter(char delimiter) {
  if (std::string_view("\t ,;|:~^!\x01\x1F").find(delimiter) == std::string_view::npos) {
    throw InputError("expected a tab, a space or one of , ; | : ~ ^ ! as the delimiter, got " +
                     quote({&delimiter, 1}));
  }
}

/// The lines that can be told apart without knowing the delimiter.
struct Preamble {
  Position end;
  std::optional<char> delimiter;  ///< from a line "sep=;"
  std::string_view last_comment;  ///< without its '#'
};

Preamble read_preamble(std::string_view text, std::optional<Index> skip) {
  Preamble preamble;
  for (Lines lines(text); !lines.done(); preamble.end = lines.position()) {
    const bool skipped = lines.position().line <= skip.value_or(0);
    const std::string_view line = lines.take();
    // "#ff0000" and "# of rooms" are no comments.
    const bool comment = (line == "#" || line.starts_with("# ") || line.starts_with("##")) &&
                         !line.starts_with("# of ");
    if (line.size() == 5 && same_word(line.substr(0, 4), "sep=")) {
      preamble.delimiter = line.back();
    } else if (comment && !skip) {
      preamble.last_comment = line.substr(1);
    } else if (!skipped && !line.empty()) {
      break;
    }
  }
  return preamble;
}

Sample take_sample(std::string_view text, const std::string& source, const Preamble& preamble,
                   const ReadOptions& options) {
  if (const auto delimiter = options.delimiter ? options.delimiter : preamble.delimiter) {
    check_delimiter(*delimiter);
    return {text, preamble.end, *delimiter};
  }
  const char decimal = options.decimal.value_or('.');
  const char fallback = format_ending(source) == "tsv" ? '\t' : decimal == ',' ? ';' : ',';
  return best_sample(text, preamble.end, fallback, decimal);
}

/// In one column, only an empty line sets titles off from the name over the numbers.
Index count_column_titles(Rows rows) {
  const auto is_number = [](const SampleRow& row) { return row.cells[0].is_number(); };
  const Index name = std::ranges::find_if(rows, is_number) - rows.begin() - 1;
  const bool set_off = name > 0 && (rows[name].start.line > rows[name - 1].end.line ||
                                    (name > 1 && rows[name - 1].filled() == 0));
  return set_off && judge_first_row(rows.subspan(name), {}) == Verdict::header ? name : 0;
}

/// How many rows stand above the table. Each has few cells, and names or numbers follow them.
Index count_titles(const Sample& sample, const ReadOptions& options) {
  const Rows rows = sample.rows;
  const Index width = sample.usual_width();
  if (width == 1) return count_column_titles(rows);
  bool lone_cells = true;
  for (Index count = 1; count < std::min(std::ssize(rows), most_titles); ++count) {
    const SampleRow& title = rows[count - 1];
    const SampleRow& next = rows[count];
    const bool thin = title.filled() < width && title.filled() <= std::max<Index>(2, width / 2);
    const bool prose = title.width() < width && title.count(Kind::text) == title.filled();
    const bool index_header = title.cells.front().text.empty() && title.filled() == width - 1;
    if (!(thin || prose) || index_header || title.count(Kind::text) == 0) break;
    lone_cells &= title.filled() == 1;
    if (next.width() < width - 1 || next.filled() <= title.filled()) continue;
    const Verdict verdict = judge_first_row(rows.subspan(count), options.expected_names);
    if (verdict == Verdict::header) return count;
    if (verdict == Verdict::likely_header && lone_cells && next.width() == width) return count;
    // Over two columns, a lone word could as well name one column of decimal commas.
    if (lone_cells && next.width() == width && width > 2 &&
        (title.width() == 1 || judge_first_row(rows.subspan(count - 1), {}) == Verdict::header)) {
      return count;
    }
  }
  return 0;
}

/// The names in a comment such as numpy.savetxt() writes, if it has one for each column.
std::vector<SampleCell> names_in_comment(std::string_view comment, const Head& head) {
  const Sample sample(comment, {}, head.delimiter);
  if (sample.rows.empty()) return {};
  const SampleRow& row = sample.rows.front();
  const bool fits = row.width() == head.width && row.count(Kind::text) == head.width;
  return fits ? row.cells : std::vector<SampleCell>();
}

void check_first_row(const SampleRow& row, const std::string& source) {
  if (row.width() > limits::csv_columns) {
    throw InputError(fmt::format("{}, line {}: the row is past the limit of {}", source,
                                 row.start.line, count_of(limits::csv_columns, "column")));
  }
  if (row.unclosed) {
    throw InputError(
        fmt::format("{}, line {}: a quote opens here and is never closed", source, row.start.line));
  }
}

Verdict decide_header(Rows rows, const std::string& source, const ReadOptions& options) {
  if (options.header) return *options.header ? Verdict::header : Verdict::data;
  const Verdict verdict = judge_first_row(rows, options.expected_names);
  if (verdict == Verdict::unclear) {
    throw InputError(fmt::format(
        "{}, line {}: this could be column names or data; say which with --header yes or "
        "--header no",
        source, rows.front().start.line));
  }
  return verdict;
}

}  // namespace

Head read_head(std::string_view text, const std::string& source, const ReadOptions& options,
               Observer& observer) {
  check_options(options);
  const Preamble preamble = read_preamble(text, options.skip);
  const Sample sample = take_sample(text, source, preamble, options);
  if (sample.rows.empty()) throw InputError(source + " has no rows");
  const Index titles = options.skip ? 0 : count_titles(sample, options);
  const Rows rows = Rows(sample.rows).subspan(titles);
  const SampleRow& first = rows.front();
  check_first_row(first, source);
  if (titles > 0) {
    observer.note(fmt::format("{}: the table starts at line {}, under {} (--skip sets this)",
                              source, first.start.line,
                              quote(sample.rows.front().cells.front().text)));
  }

  const Verdict verdict = decide_header(rows, source, options);
  Head head{.delimiter = sample.delimiter,
            .header_guessed = verdict == Verdict::likely_header,
            .width = first.width(),
            .used_width = first.used_width(),
            .body = verdict == Verdict::data ? first.start : first.end};
  std::vector<SampleCell> names = first.cells;
  if (verdict == Verdict::data) {
    // A model's last column is there, even if no row fills it.
    if (std::ranges::count(options.expected_names, fmt::format("x{}", head.width)) > 0) {
      head.used_width = head.width;
    }
    names = names_in_comment(options.header ? "" : preamble.last_comment, head);
    if (names.empty() && !options.header) {
      observer.note(source + " has no header, so its columns are x1, x2... (--header sets this)");
    }
  } else if (!options.skip && starts_with_units(rows.subspan(1))) {
    head.body = rows[1].end;
    observer.note(fmt::format("{}: line {} is left out as a row of units (--skip {} keeps it)",
                              source, rows[1].start.line, first.start.line - 1));
  }
  for (SampleCell& name : names) head.names.push_back(std::move(name.text));
  return head;
}

}  // namespace dbn::csv
