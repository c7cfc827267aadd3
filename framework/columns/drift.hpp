#pragma once

#include <span>

#include <dbn/columns/coding.hpp>
#include <dbn/columns/column_view.hpp>

namespace dbn::columns {

/// Holds a sample of one table's rows against the scales of training; `views` has each block's.
/// Warns once of columns that are far off. Throws InputError for images that are 255 times off.
void check_scales(const InputCoding& inputs, std::span<const ColumnView> views, Observer& observer);

}  // namespace dbn::columns
