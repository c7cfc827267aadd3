#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <dbn/data/csv/splitter.hpp>

// The first rows of a file, from which its layout is told.
namespace dbn::csv {

struct SampleCell {
  enum class Kind { empty, missing, number, text };

  std::string text;
  Kind kind = Kind::empty;
  double value = 0;
  bool quoted = false;

  bool is_number() const { return kind == Kind::number; }
  bool is_text() const { return kind == Kind::text; }
};

struct SampleRow {
  Position start;
  Position end;
  std::vector<SampleCell> cells;  ///< at most one past the limit on columns
  bool unclosed = false;

  Index width() const { return std::ssize(cells); }
  /// The width without the empty cells at the end.
  Index used_width() const;
  Index count(SampleCell::Kind kind) const;
  Index filled() const { return width() - count(SampleCell::Kind::empty); }
};

struct Sample {
  char delimiter = ',';
  std::vector<SampleRow> rows;

  Sample(std::string_view text, Position start, char separator);
  /// The commonest width, and the greater of two as common.
  Index usual_width() const;
};

/// The sample under the delimiter that gives the most rows of one width, and then the most numbers.
/// It has `fallback` if none gives two columns.
Sample best_sample(std::string_view text, Position start, char fallback, char decimal);

}  // namespace dbn::csv
