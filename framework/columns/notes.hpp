#pragma once

#include <span>
#include <string>

#include <dbn/columns/coding.hpp>
#include <dbn/columns/column_kind.hpp>

// What a schema tells the user about its choices.
namespace dbn::columns {

std::string describe_block(const InputCoding& inputs, Index block, Index most_names);

/// One line for each reason for which columns were left out.
void report_left_out(std::span<const Candidate> columns, Observer& observer);

/// The value of a constant column; empty if every cell is missing.
std::string constant_text(const Candidate& column);

}  // namespace dbn::columns
