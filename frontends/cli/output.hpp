#pragma once

#include <string_view>

#include "arguments.hpp"

namespace dbn::cli {

/// Refuses an output that cannot be written, that is one of the command's own inputs, or
/// that would put a model in a table's place or the reverse.
void check_output(const Arguments& arguments);

/// Writes to --output, or to standard output.
void write_text(const Arguments& arguments, std::string_view text);

/// Whether --json or the ending of --output asks for JSON.
bool wants_json(const Arguments& arguments);

}  // namespace dbn::cli
