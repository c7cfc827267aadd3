#pragma once

#include <span>
#include <string>
#include <string_view>

#include <dbn/base/index.hpp>

// Pieces of messages.
namespace dbn {

/// A user's text in quotes, cut if it is long, with control characters spelled out.
std::string quote(std::string_view text);

/// The same without the quotes.
std::string printable(std::string_view text);

/// "a, b and c", or "a, b, c and 7 more" past `most`.
std::string list_of(std::span<const std::string> names, Index most = 8);

inline constexpr Index names_in_a_note = 12;

/// The same with each name in quotes.
std::string list_quoted(std::span<const std::string> names, Index most = names_in_a_note);

/// "1 row", "60,000 rows".
std::string count_of(Index count, std::string_view noun);

/// "did you mean 'rate'?" if one of `known` is close to `typed`, else "expected one of a, b and c".
std::string suggest(std::string_view typed, std::span<const std::string> known);

}  // namespace dbn
