#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <dbn/base/observer.hpp>
#include <dbn/data/table.hpp>

namespace dbn {

/// Settles what a file leaves ambiguous. Whatever is left unset comes from the file.
struct ReadOptions {
  std::optional<bool> header;     ///< --header yes|no
  std::optional<char> delimiter;  ///< --delimiter
  std::optional<char> decimal;    ///< --decimal
  std::optional<Index> skip;      ///< --skip: lines above the header
  std::string encoding;           ///< --encoding, an iconv name
  /// Names that a header is likely to hold: the target, or a model's columns.
  std::vector<std::string> expected_names;
};

/// Rows to learn from or to answer for. Targets are columns of `table`, or all of `labels`.
struct Data {
  Table table;
  std::optional<Table> labels;
  /// How much each row counts in training, or empty. An epoch draws rows in these proportions.
  std::vector<float> weights;

  /// Throws InputError if the two differ in rows.
  Data(Table inputs, std::optional<Table> targets = {});

  /// Reads CSV, TSV, IDX, .npy or LIBSVM, gzipped or not. `labels` may name a second file.
  static Data read(const std::filesystem::path& path, const std::filesystem::path& labels = {},
                   const ReadOptions& options = {}, Observer& observer = Observer::silent());

  Index rows() const { return table.rows(); }
  /// Throws InputError if there are none.
  void require_rows() const;
  Data select(const std::vector<Index>& rows) const;
  /// Without the rows of weight 0. Throws InputError unless each row has a finite weight of 0 or
  /// more, and some row counts.
  Data counted() const;
};

}  // namespace dbn
