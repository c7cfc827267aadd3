#include <dbn/columns/column_kind.hpp>

#include <cmath>

#include <dbn/columns/text_form.hpp>

namespace dbn::columns {
namespace {

constexpr Index few_levels = 12;
constexpr Index fewest_for_text_id = 8;
constexpr Index fewest_for_counter = 20;
constexpr double nearly_all = 0.9;

/// The share of a tally's cells whose text passes a test.
double share_where(const Tally& tally, bool (*test)(std::string_view)) {
  Index cells = 0;
  for (Index level = 0; level < tally.levels.size(); ++level) {
    if (test(tally.levels[level].text)) cells += tally.counts[level];
  }
  return static_cast<double>(cells) / std::max<double>(tally.total - tally.untracked, 1);
}

template <TextForm Form>
bool has_form(std::string_view text) {
  return form_of(text) == Form;
}

bool is_sentence(std::string_view text) { return std::ranges::count(text, ' ') >= 2; }

/// The share of all rows that the largest part has. An ID is distinct only within a file.
double largest_share(std::span<const ColumnView> parts) {
  Index largest = 0;
  Index all = 0;
  for (const ColumnView& part : parts) {
    largest = std::max(largest, part.table().rows());
    all += part.table().rows();
  }
  return static_cast<double>(largest) / static_cast<double>(all);
}

/// 0, 1, 2... or 1, 2, 3..., of which a fold or a holdout may have taken up to half.
bool counts_rows(const ColumnView& main, Index slot) {
  const Index rows = main.table().rows();
  if (rows < fewest_for_counter) return false;
  double last = -1;
  for (Index row = 0; row < rows; ++row) {
    const double value = main.cell(row, slot).value;
    if (!(value > last && value <= static_cast<double>(2 * row + fewest_for_counter))) return false;
    last = value;
  }
  return last <= static_cast<double>(2 * rows + 1);
}

bool is_number_id(const Candidate& column, std::span<const ColumnView> parts, Index slot) {
  const NumberSummary& numbers = column.survey.numbers;
  if (!numbers.whole || !numbers.many_valued || numbers.sample.empty()) return false;
  if (counts_rows(parts.front(), slot)) return true;
  return is_id_name(column.name) &&
         numbers.distinct_in_sample() >= nearly_all * largest_share(parts) * numbers.sample.size();
}

bool holds_numbers(const ColumnSurvey& survey) {
  const Index numbers = survey.numbers.count;
  const Index texts = survey.tally.total;
  if (numbers == 0 || texts == 0) return texts == 0;
  const double limits = share_where(survey.tally, has_form<TextForm::limit>) * texts;
  if (numbers + limits >= texts - limits) return true;
  // Many distinct numbers among fewer words, such as "unknown", are still measurements.
  return survey.numbers.distinct_in_sample() > std::max(few_levels, survey.tally.distinct());
}

Kind kind_of_texts(const Candidate& column, std::span<const ColumnView> parts) {
  const Tally& tally = column.survey.tally;
  if (share_where(tally, has_form<TextForm::date>) > 0.5) return Kind::date;
  const double distinct = tally.distinct() / (largest_share(parts) * tally.total);
  const bool unique = distinct >= nearly_all && tally.distinct() > 2;
  if (unique && column.hint != Hint::named && is_id_name(column.name)) return Kind::text_id;

  const bool scattered = unique && tally.distinct() >= fewest_for_text_id;
  if ((scattered || tally.distinct() > few_levels) &&
      (column.looks_formatted() || share_where(tally, has_form<TextForm::measure>) > 0.5)) {
    return Kind::unparsed;
  }
  if (column.hint == Hint::named) return Kind::category;
  if (distinct > 0.5 && tally.distinct() >= fewest_for_text_id &&
      share_where(tally, is_sentence) > 0.5) {
    return Kind::free_text;
  }
  return scattered ? Kind::text_id : Kind::category;
}

}  // namespace

bool Candidate::is_constant() const {
  if (kind == Kind::category) return survey.tally.distinct() < 2;
  // 0.3 and 0.1 + 0.2 differ by rounding alone.
  const NumberSummary& numbers = survey.numbers;
  return !numbers.varies() || numbers.highest - numbers.lowest < 4e-16 * std::abs(numbers.highest);
}

bool Candidate::looks_formatted() const {
  return share_where(survey.tally, has_form<TextForm::formatted>) > 0.5;
}

Kind choose_kind(const Candidate& column, std::span<const ColumnView> parts, Index slot) {
  if (column.hint == Hint::categorical) return Kind::category;
  if (column.hint == Hint::numeric) {
    const bool only_texts = column.survey.numbers.count == 0 && column.survey.tally.total > 0;
    return only_texts ? Kind::unparsed : Kind::number;
  }
  if (!holds_numbers(column.survey)) return kind_of_texts(column, parts);
  const bool is_id = column.hint == Hint::none && is_number_id(column, parts, slot);
  return is_id ? Kind::number_id : Kind::number;
}

}  // namespace dbn::columns
