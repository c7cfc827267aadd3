#pragma once

#include <string>

#include <dbn/base/observer.hpp>
#include <dbn/data/table.hpp>

namespace dbn::csv {

/// A decimal mark for each column. "1,234" can be read in two ways: the other cells of its column
/// settle which, or else those of the file. Throws InputError if none does.
std::string choose_decimals(const Table& table, char delimiter, Observer& observer);

}  // namespace dbn::csv
