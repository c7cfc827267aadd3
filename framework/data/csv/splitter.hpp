#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <dbn/base/index.hpp>

// Cuts a text into lines, records and cells, after RFC 4180. A line ends at LF, CRLF or CR.
namespace dbn::csv {

struct Position {
  Index offset = 0;
  Index line = 1;
};

class Lines {
 public:
  explicit Lines(std::string_view text, Position start = {}) : text_(text), at_(start) {}

  bool done() const { return at_.offset >= std::ssize(text_); }
  Position position() const { return at_; }
  /// The next line, without its ending.
  std::string_view take();

 private:
  std::string_view text_;
  Position at_;
  Index line_feed_ = -1;  ///< the next one, kept so that a file of CRs is searched only once
};

struct RawCell {
  std::string_view bytes;  ///< inside the quotes, if there are any
  bool quoted = false;

  /// Unquoted, trimmed and unescaped.
  std::string text() const;
};

/// The cells of one record. The delimiter ' ' stands for any run of spaces and tabs.
class Cells {
 public:
  Cells(std::string_view text, Index offset, char delimiter)
      : text_(text), at_(offset), delimiter_(delimiter) {}

  bool done() const { return done_; }
  /// Whether the last cell opened a quote that nothing closes.
  bool unclosed() const { return unclosed_; }
  Index offset() const { return at_; }

  /// The next cell. It is empty past the record's end.
  RawCell take();
  /// Steps past a cell of `length` bytes, if one ends there.
  bool take_length(Index length) {
    if (!ends_cell(at_ + length)) return false;
    at_ += length;
    pass_delimiter();
    return true;
  }

 private:
  bool ends_line(Index at) const {
    return at == std::ssize(text_) || text_[at] == '\n' || text_[at] == '\r';
  }
  bool ends_cell(Index at) const {
    return ends_line(at) || text_[at] == delimiter_ || (delimiter_ == ' ' && text_[at] == '\t');
  }
  void pass_delimiter() {
    if (delimiter_ == ' ') at_ = after_padding(at_);
    done_ = ends_line(at_);
    if (!done_ && delimiter_ != ' ') ++at_;
  }
  Index after_padding(Index at) const;
  std::optional<RawCell> take_quoted();

  std::string_view text_;
  Index at_;
  char delimiter_;
  bool done_ = false;
  bool unclosed_ = false;
};

/// One row of a file: a line, or several if a quoted cell holds line breaks.
struct Record {
  Index offset = 0;
  Index line = 0;
  Index empty_above = 0;  ///< lines just above this one that Body left out as empty
};

/// Whether a line holds nothing but delimiters and padding.
bool is_empty_line(std::string_view line, char delimiter);

class Records {
 public:
  Records(std::string_view text, Position start, char delimiter)
      : text_(text), lines_(text, start), delimiter_(delimiter) {}

  /// The next record that is not empty.
  std::optional<Record> take();
  Position position() const { return lines_.position(); }

 private:
  std::string_view text_;
  Lines lines_;
  char delimiter_;
};

}  // namespace dbn::csv
