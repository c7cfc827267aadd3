#include <dbn/columns/column_kind.hpp>

#include <cmath>

#include <dbn/columns/text_form.hpp>

namespace dbn::columns {
namespace {

constexpr Index few_levels = 12;
constexpr Index fewest_for_text_id = 8;
constexpr Index fewest_for_counter = 20;
constexpr Index latest_counter_start = 10;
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

/// A table may have one row for each year, or for each age, degree or percent.
bool is_usual_range(double first, double last) {
  return last <= 120 || (first >= 1600 && last <= 2200);
}

/// 0, 1, 2... or 1000, 1001, 1002..., of which a fold or a holdout may have taken up to half.
bool counts_rows(const ColumnView& main, Index slot) {
  const Index rows = main.table().rows();
  if (rows < fewest_for_counter) return false;
  const double first = main.cell(0, slot).value;
  double last = -1;
  Index single_steps = 0;
  for (Index row = 0; row < rows; ++row) {
    const double value = main.cell(row, slot).value;
    if (!(value > last && value - first <= static_cast<double>(2 * rows))) return false;
    single_steps += value == last + 1 ? 1 : 0;
    last = value;
  }
  if (first <= latest_counter_start) return true;
  return 4 * single_steps >= rows && !is_usual_range(first, last);
}

/// So few levels, each in many rows, that they are groups to learn from and no individuals.
bool are_groups(Index distinct, Index cells) {
  return distinct <= 2 || (distinct <= few_levels && cells >= 10 * distinct);
}

/// Unix time in seconds down to nanoseconds; under a date's name also a serial day or 20240131.
bool holds_moments(const Candidate& column) {
  const std::vector<double>& sample = column.survey.numbers.sample;
  if (!may_be_date_name(column.name)) return false;
  const auto within = [&](double low, double high) {
    return std::ranges::count_if(sample, [&](double x) { return x >= low && x <= high; }) >
           nearly_all * sample.size();
  };
  for (const double unit : {1.0, 1e3, 1e6, 1e9}) {
    if (within(6e8 * unit, 2.6e9 * unit)) return true;  // 1989 to 2052
  }
  return is_date_name(column.name) && (within(1e4, 6e4) || within(19000101, 21001231));
}

Kind kind_of_numbers(const Candidate& column, std::span<const ColumnView> parts, Index slot) {
  const NumberSummary& numbers = column.survey.numbers;
  if (column.hint != Hint::none || numbers.sample.empty()) return Kind::number;
  if (holds_moments(column)) return Kind::date;
  if (!numbers.whole || !numbers.many_valued) return Kind::number;
  if (counts_rows(parts.front(), slot)) return Kind::number_id;
  if (!may_be_id_name(column.name)) return Kind::number;
  const Index distinct = numbers.distinct_in_sample();
  if (is_id_name(column.name)) {
    return are_groups(distinct, numbers.count) ? Kind::category : Kind::number_id;
  }
  const bool unique = distinct >= nearly_all * largest_share(parts) * numbers.sample.size();
  return unique ? Kind::number_id : Kind::number;
}

/// Stages or capped counts: 1, 2, 3a, 3b, or 0, 1, 2, 3+.
bool holds_codes(const ColumnSurvey& survey) {
  const Tally& texts = survey.tally;
  return survey.numbers.whole && texts.total >= 2 * texts.distinct() &&
         share_where(texts, is_short_code) > nearly_all &&
         survey.numbers.distinct_in_sample() + texts.distinct() <= few_levels;
}

bool holds_numbers(const ColumnSurvey& survey) {
  const Index numbers = survey.numbers.count;
  const Index texts = survey.tally.total;
  if (numbers == 0 || texts == 0) return texts == 0;
  if (holds_codes(survey)) return false;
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
  const bool is_id = is_id_name(column.name) ? !are_groups(tally.distinct(), tally.total)
                                             : unique && may_be_id_name(column.name);
  if (is_id && column.hint != Hint::named) return Kind::text_id;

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
  return holds_numbers(column.survey) ? kind_of_numbers(column, parts, slot)
                                      : kind_of_texts(column, parts);
}

}  // namespace dbn::columns
