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

/// id, customer_id, userID, index, or the unnamed index that pandas writes.
bool is_id_name(std::string_view name);

}  // namespace dbn::columns
