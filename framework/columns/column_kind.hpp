#pragma once

#include <string>

#include <dbn/columns/selection.hpp>
#include <dbn/columns/survey.hpp>

namespace dbn::columns {

enum class Kind {
  number,
  category,
  number_id,
  text_id,
  date,
  free_text,
  unparsed,  ///< numbers in a form that the reader does not take
};

/// A column of the training table while its use is being decided.
struct Candidate {
  Index source = 0;
  std::string name;
  Hint hint = Hint::none;
  ColumnSurvey survey;
  Kind kind = Kind::number;

  bool is_input() const { return kind == Kind::number || kind == Kind::category; }
  bool is_constant() const;
  /// Whether its texts look like numbers in a form that the reader does not take.
  bool looks_formatted() const;
};

/// `slot` is the candidate's place in `parts`, the first of which is the main table.
Kind choose_kind(const Candidate& column, std::span<const ColumnView> parts, Index slot);

}  // namespace dbn::columns
