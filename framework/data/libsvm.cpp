#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/csv/cell_storage.hpp>
#include <dbn/data/csv/spelling.hpp>
#include <dbn/data/formats.hpp>
#include <dbn/data/limits.hpp>

// A line for each row: LABEL [qid:N] INDEX:VALUE ... [# comment]
namespace dbn {
namespace {

/// The next word of a line. Empty at the line's end and at a comment.
std::string_view take_word(std::string_view& line) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  const auto start = std::ranges::find_if_not(line, is_blank);
  const auto end = std::find_if(start, line.end(),
                                [&](char letter) { return is_blank(letter) || letter == '#'; });
  line = {end, line.end()};
  return {start, end};
}

struct Entry {
  Index index = 0;
  double value = 0;
};

std::optional<Entry> read_entry(std::string_view word) {
  Entry entry;
  const char* end = word.data() + word.size();
  const auto [colon, error] = std::from_chars(word.data(), end, entry.index);
  if (colon == word.data() || colon == end || *colon != ':' || word.front() == '-') return {};
  if (error != std::errc()) entry.index = std::numeric_limits<Index>::max();
  const std::optional<double> value = csv::plain_number({colon + 1, end});
  if (!value) return {};
  entry.value = *value;
  return entry;
}

class Parser {
 public:
  explicit Parser(const std::string& source) : source_(source) {}

  void read_line(std::string_view line) {
    ++line_;
    std::string_view word = take_word(line);
    // Without labels, an empty line is the only way to write an empty row.
    if (word.empty() && (labelled_ != false || !line.empty())) return;
    const bool has_label = !word.empty() && word.find(':') == std::string_view::npos;
    if (!labelled_) labelled_ = has_label;
    if (has_label != *labelled_) refuse("expected a label on every line or on none, got", word);
    if (has_label) {
      add_label(word);
      word = take_word(line);
    }
    if (word.starts_with("qid:")) word = take_word(line);
    entries_.clear();
    for (; !word.empty(); word = take_word(line)) entries_.push_back(checked_entry(word));
    add_row();
  }

  Data finish(Observer& observer) {
    if (lines_.empty()) throw InputError(source_ + " has no rows");
    if (repeats_ > 0) {
      observer.note(fmt::format("{}: an index comes twice in a row, so its values are added ({})",
                                source_, count_of(repeats_, "time")));
    }
    for (std::int32_t& index : matrix_.indices) index -= first_index_;
    matrix_.columns = last_index_ - first_index_ + 1;
    Data data(sparse_table(std::move(matrix_), {.source = source_, .first_index = first_index_},
                           std::move(lines_)));
    if (*labelled_) {
      labels_.text = Bytes::of(std::move(label_text_));
      data.labels = csv::plain_table({.source = source_, .columns = 1}, std::move(labels_));
    }
    return data;
  }

 private:
  [[noreturn]] void refuse(std::string_view problem, std::string_view word) const {
    throw InputError(fmt::format("{}, line {}: {} {}", source_, line_, problem, quote(word)));
  }

  void add_label(std::string_view word) {
    if (word.find(',') != std::string_view::npos) refuse("expected one label, got", word);
    labels_.records.push_back({.offset = std::ssize(label_text_), .line = line_});
    csv::append_cell(label_text_, word);
    label_text_ += '\n';
  }

  Entry checked_entry(std::string_view word) const {
    const std::optional<Entry> entry = read_entry(word);
    if (!entry) refuse("expected INDEX:VALUE, got", word);
    if (entry->index > limits::columns) {
      refuse(
          fmt::format("an index is past the limit of {} in", count_of(limits::columns, "column")),
          word);
    }
    return *entry;
  }

  void add_row() {
    if (!std::ranges::is_sorted(entries_, {}, &Entry::index)) {
      std::ranges::sort(entries_, {}, &Entry::index);
    }
    for (auto next = entries_.begin(); next != entries_.end();) {
      auto [index, value] = *next++;
      for (; next != entries_.end() && next->index == index; ++next, ++repeats_) {
        value += next->value;
      }
      if (!std::isfinite(static_cast<float>(value))) {
        refuse("expected a value that fits a 32-bit float, got",
               fmt::format("{}:{}", index, value));
      }
      first_index_ = std::min(first_index_, index);
      last_index_ = std::max(last_index_, index);
      if (value != 0) matrix_.add(index, static_cast<float>(value));
    }
    matrix_.end_row();
    lines_.push_back(line_);
  }

  const std::string& source_;
  Index line_ = 0;
  std::optional<bool> labelled_;  ///< the first row tells
  std::vector<Entry> entries_;
  SparseMatrix matrix_;
  std::vector<Index> lines_;
  Index first_index_ = 1;
  Index last_index_ = 1;
  Index repeats_ = 0;
  std::string label_text_;
  csv::Grid labels_;
};

}  // namespace

bool looks_like_libsvm(std::string_view text) {
  // The first line with more than one word tells.
  for (csv::Lines lines(text); !lines.done();) {
    std::string_view line = lines.take();
    const std::string_view first = take_word(line);
    const std::string_view second = take_word(line);
    if (!second.empty()) {
      const bool starts_well = csv::plain_number(first) || read_entry(first);
      return starts_well && (second.starts_with("qid:") || read_entry(second));
    }
    if (lines.position().line > 1000) break;
  }
  return false;
}

Data parse_libsvm(std::string_view text, const std::string& source, Observer& observer) {
  Parser parser(source);
  for (csv::Lines lines(text); !lines.done();) parser.read_line(lines.take());
  return parser.finish(observer);
}

}  // namespace dbn
