#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <dbn/data/bytes.hpp>
#include <dbn/data/data.hpp>

// The readers, from memory. `source` names the file in messages, and every text is UTF-8.
namespace dbn {

bool is_idx(std::string_view bytes);
Table parse_idx(const Bytes& bytes, const std::string& source);

constexpr std::string_view npy_magic = "\x93NUMPY";
inline bool is_npy(std::string_view bytes) { return bytes.starts_with(npy_magic); }
Table parse_npy(const Bytes& bytes, const std::string& source);

bool looks_like_libsvm(std::string_view text);
Data parse_libsvm(std::string_view text, const std::string& source, Observer& observer);

/// A file's table, and what its labels file is held against.
struct Sheet {
  Table table;
  std::vector<Index> gaps;  ///< the rows above which empty ones were left out
  char delimiter = ',';
};

Sheet parse_csv(const Bytes& text, const std::string& source, const ReadOptions& options,
                Observer& observer);

/// The inputs' row count settles whether there is a header, and whether empty rows are labels.
Table parse_csv_labels(const Bytes& text, const std::string& source, const ReadOptions& options,
                       const Sheet& inputs, Observer& observer);

}  // namespace dbn
