#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <dbn/base/error.hpp>
#include <dbn/data/formats.hpp>

// What the targets for the table readers share.
namespace dbn::fuzz {

inline Bytes bytes_of(const std::uint8_t* data, std::size_t size) {
  return {{reinterpret_cast<const char*>(data), size}, nullptr};
}

/// Reads the last columns of each row in every way, and aborts if the ways disagree.
inline void read_cells(const Table& table) {
  std::vector<double> numbers(std::min<Index>(table.columns(), 20));
  const Index first = table.columns() - std::ssize(numbers);
  for (Index row = 0; row < table.rows(); ++row) {
    table.numbers(row, first, numbers);
    for (Index column = first; column < table.columns(); ++column) {
      const double number = numbers[column - first];
      const bool blank = table.missing(row, column) || table.text(row, column).empty();
      if (!std::isnan(number) && (blank || number != table.number(row, column))) std::abort();
    }
  }
}

}  // namespace dbn::fuzz
