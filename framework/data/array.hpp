#pragma once

#include <bit>
#include <string>
#include <vector>

#include <dbn/data/bytes.hpp>
#include <dbn/data/table_storage.hpp>

namespace dbn {

/// How the numbers of an array lie in memory.
struct ArrayFormat {
  char kind = 'f';  ///< as in NumPy: b for bool, u for unsigned, i for signed, f for floating point
  Index size = 0;   ///< bytes a number
  std::endian byte_order = std::endian::native;
  bool column_major = false;

  bool supported() const;
};

/// A table that reads its numbers from `bytes` when they are asked for.
Table array_table(Bytes bytes, ArrayFormat format, Outline outline);

/// The same for a `shape` that a file states, which is held against the limits and the bytes.
Table array_file_table(Bytes bytes, ArrayFormat format, const std::vector<Index>& shape,
                       const std::string& source);

}  // namespace dbn
