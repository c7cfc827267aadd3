#pragma once

#include <string_view>

namespace dbn::columns {

/// What a text that is no plain number looks like.
enum class TextForm {
  other,
  limit,      ///< <5, >= 100
  formatted,  ///< ₹1,20,000, 12‰
  measure,    ///< 12 kg
  date,       ///< 2024-01-31, 31/1/24 12:30, 12:30, 3 March 2024
};

TextForm form_of(std::string_view text);

/// A number with a short ending: 3a, 3+.
bool is_short_code(std::string_view text);

/// id, customer_id, userID, MRN, "Patient No": an ID even where its values repeat.
bool is_id_name(std::string_view name);
/// Those, and what names an ID only over distinct values: index, key, serial, or no name at all.
bool may_be_id_name(std::string_view name);

/// date, ts, created_at: a moment.
bool is_date_name(std::string_view name);
/// Those, and what may also be a duration: time, epoch.
bool may_be_date_name(std::string_view name);

}  // namespace dbn::columns
