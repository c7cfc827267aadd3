#pragma once

#include <string>
#include <string_view>

#include <dbn/base/observer.hpp>
#include <dbn/data/table.hpp>

namespace dbn::csv {

/// A decimal mark for each column. "1,234" can be read in two ways: the other cells of its column
/// settle which, or else those of the file. If none does, throws InputError with `remedy`.
std::string choose_decimals(const Table& table, char delimiter, std::string_view remedy,
                            Observer& observer);

}  // namespace dbn::csv
