#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <string_view>

#include <dbn/data/data.hpp>

#include "support/helpers.hpp"

namespace dbn::test {

inline Data read_as(std::string_view name, std::string_view bytes, const ReadOptions& options = {},
                    Observer& observer = Observer::silent()) {
  const Folder folder;
  return Data::read(folder.write(name, bytes), {}, options, observer);
}

/// "a b / 1.5 <pear> / _ <fig>": the names, then each row. Texts are in <>, and _ is missing.
inline std::string show(const Table& table) {
  std::string shown;
  for (Index column = 0; column < table.columns(); ++column) shown += table.name(column) + ' ';
  for (Index row = 0; row < table.rows(); ++row) {
    shown += "/ ";
    for (Index column = 0; column < table.columns(); ++column) {
      const double number = table.number(row, column);
      shown += table.missing(row, column) ? "_ "
               : std::isnan(number)       ? '<' + table.text(row, column) + "> "
                                          : fmt::format("{} ", number);
    }
  }
  shown.pop_back();
  return shown;
}

}  // namespace dbn::test
