#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

// What the text of one cell means, and how a text is written so that it keeps its meaning.
namespace dbn::csv {

/// Without the spaces, no-break spaces, tabs and line breaks at its ends.
std::string_view trim(std::string_view text);
/// Whether `text`, in any case, is the lower-case `word`.
bool same_word(std::string_view text, std::string_view word);

/// A number as programs write it: -1.5e3, +2, inf. NaN is none.
std::optional<double> plain_number(std::string_view text, char decimal = '.');
/// Also a number as spreadsheets show it: 1,234.50, (12), $5, 12%.
std::optional<double> read_number(std::string_view text, char decimal);

/// Case counts here, as Na is sodium and Nan is a name.
inline constexpr auto missing_spellings = std::to_array<std::string_view>(
    {"",     "NA",    "N/A",     "n/a",     "NaN",   "nan",    "-nan",  "NAN",
     "NULL", "null",  "?",       "<NA>",    "NaT",   "\\N",    "#N/A",  "#NA",
     "#NV",  "#NUM!", "#DIV/0!", "#VALUE!", "#REF!", "#NULL!", "#NAME?"});
bool means_missing(std::string_view text);
/// None, - and their like: missing among numbers, but a category among texts.
bool may_mean_missing(std::string_view text);

/// Whether a cell starts with the apostrophe that append_cell() puts before a formula.
bool is_escaped(std::string_view cell);
/// Appends a text, in quotes if it needs them, and escaped if a spreadsheet would run it.
void append_cell(std::string& out, std::string_view text, bool always_quote = false);

}  // namespace dbn::csv
