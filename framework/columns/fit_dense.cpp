#include <dbn/columns/fit.hpp>

#include <cmath>

#include <dbn/columns/scaling.hpp>
#include <dbn/compute/threads.hpp>

namespace dbn::columns {
namespace {

using Method = BlockCoding::Method;
using Members = std::vector<const Candidate*>;

constexpr Index most_found_levels = 100;
constexpr Index most_requested_levels = 1000;
constexpr Index fewest_intensities_among_texts = 32;
constexpr Domain flag_domain{.kind = Domain::Kind::bounded, .levels = 2};

bool is_one_hot(const std::optional<Domain>& domain) {
  return domain && domain->kind == Domain::Kind::one_hot;
}

/// A column of one text, or of 1, and otherwise blanks is a tick box: the blank becomes a level.
void tally_blanks(Candidate& column, std::span<const ColumnView> parts, Index slot) {
  const NumberSummary& numbers = column.survey.numbers;
  Tally& tally = column.survey.tally;
  const bool one_mark = numbers.count == 0
                            ? tally.distinct() == 1
                            : tally.total == 0 && numbers.lowest == 1 && numbers.highest == 1;
  if (!one_mark || !column.is_input() || column.hint == Hint::numeric) return;
  for (const ColumnView& part : parts) {
    if (part.table().layout() != Table::Layout::cells || part.column(slot) < 0) continue;
    for (Index row = 0; row < part.table().rows(); ++row) {
      if (const Cell cell = part.cell(row, slot); std::isnan(cell.value) && cell.text().empty()) {
        tally.add(cell);
        column.kind = Kind::category;
      }
    }
  }
}

/// Surveys the columns and decides what each is.
std::vector<Candidate> examine(const Training& training, const InputRequest& request,
                               const ColumnList& sources) {
  const std::vector<ColumnView> parts = training.views(sources);
  const std::vector<Index> places = sources.expand();
  std::vector<ColumnSurvey> surveys = survey_columns(parts);
  std::vector<Candidate> columns(places.size());
  parallel_ranges(std::ssize(columns), [&](Index begin, Index end) {
    for (Index slot = begin; slot < end; ++slot) {
      const Index source = places[slot];
      columns[slot] = {source, training.heading.name(source), training.hints[source],
                       std::move(surveys[slot])};
      columns[slot].kind = choose_kind(columns[slot], parts, slot);
      tally_blanks(columns[slot], parts, slot);
    }
  });
  const bool only_ids = std::ranges::none_of(
      columns, [](const Candidate& column) { return column.is_input() && !column.is_constant(); });

  ColumnList coded;
  std::vector<Tally*> tallies;
  for (Candidate& column : columns) {
    if (column.kind == Kind::number_id && only_ids) column.kind = Kind::number;
    if (column.kind == Kind::number && is_one_hot(request.domain)) column.kind = Kind::category;
    if (column.kind == Kind::category && column.survey.numbers.count > 0) {
      coded.add(column.source);
      tallies.push_back(&column.survey.tally);
    }
  }
  if (!tallies.empty()) tally_numbers(training.views(coded), tallies);
  return columns;
}

std::vector<const NumberSummary*> numbers_of(const Members& members) {
  std::vector<const NumberSummary*> numbers;
  for (const Candidate* column : members) {
    if (column->kind == Kind::number) numbers.push_back(&column->survey.numbers);
  }
  return numbers;
}

Method choose_method(Scaling scaling, const Domain& domain, bool image_like) {
  if (scaling == Scaling::none || domain.kind == Domain::Kind::counts) return Method::none;
  if (scaling == Scaling::automatic && image_like) return Method::shared;
  if (scaling == Scaling::range || domain.kind == Domain::Kind::bounded) return Method::range;
  return domain.kind == Domain::Kind::non_negative ? Method::magnitude : Method::standard;
}

std::shared_ptr<const CategoryCoding> category_coding(const Candidate& column,
                                                      const InputRequest& request,
                                                      const Domain& domain) {
  const Tally& tally = column.survey.tally;
  const bool requested = column.hint == Hint::categorical || is_one_hot(request.domain);
  auto category = std::make_shared<CategoryCoding>();
  for (const Index level : tally.commonest(requested ? most_requested_levels : most_found_levels)) {
    category->levels.add(tally.levels[level]);
  }
  category->flag = tally.distinct() <= 2 && !is_one_hot(domain);
  category->pooled = tally.distinct() > category->levels.size();
  return category;
}

void add_shares(const Tally& tally, const CategoryCoding& category, BlockCoding& coding) {
  const auto add = [&](Index cells) {
    const double share = static_cast<double>(cells) / static_cast<double>(tally.total);
    coding.means.push_back(coding.clamp(coding.off + share * (coding.on - coding.off)));
  };
  const std::vector<Index> listed = tally.commonest(category.levels.size());
  if (category.flag) {
    add(tally.total - tally.counts[listed.front()]);
    return;
  }
  Index others = tally.total;
  for (const Index level : listed) {
    add(tally.counts[level]);
    others -= tally.counts[level];
  }
  if (category.pooled) add(others);
}

/// `full` is the full intensity if the members' numbers are image-like.
FittedBlock make_block(const InputRequest& request, const Members& members, const Domain& domain,
                       std::optional<double> full) {
  FittedBlock fitted{{.name = request.name, .request = request.name, .domain = domain}, {}};
  BlockCoding& coding = fitted.coding;
  coding.method = choose_method(request.scale, domain, full.has_value());
  coding.units = request.units;
  coding.bound(domain);

  NumberCoding common;
  if (coding.method == Method::shared) common = shared_coding(numbers_of(members), *full, domain);
  const bool in_common = coding.method == Method::shared || coding.method == Method::none;
  for (const Candidate* column : members) {
    coding.sources.add(column->source);
    ColumnCoding& added = coding.columns.emplace_back();
    if (column->kind == Kind::category) {
      added.category = category_coding(*column, request, domain);
    } else {
      added.number = in_common ? common : own_coding(column->survey.numbers, domain, request.scale);
    }
  }
  coding.finish(fitted.block);

  for (std::size_t c = 0; c < members.size(); ++c) {
    const ColumnSurvey& survey = members[c]->survey;
    if (const auto& category = coding.columns[c].category) {
      add_shares(survey.tally, *category, coding);
    } else {
      coding.means.push_back(encoded_mean(survey.numbers, coding.columns[c].number, coding));
    }
  }
  return fitted;
}

/// The domain of the numbers of an input that names no unit type.
Domain numbers_domain(Scaling scaling, const Members& numbers, std::optional<double> full) {
  const bool bounded = scaling == Scaling::range || (scaling == Scaling::automatic && full) ||
                       (scaling == Scaling::none && full == 1.0);
  if (!bounded) return {};
  const bool binary = full == 1.0 && std::ranges::all_of(numbers, [](const Candidate* column) {
                        return column->survey.numbers.whole;
                      });
  return binary ? flag_domain : Domain{.kind = Domain::Kind::bounded};
}

std::vector<FittedBlock> split_by_kind(const InputRequest& request, const Members& members,
                                       std::optional<double> full) {
  Members numbers, flags, categories;
  for (const Candidate* column : members) {
    const NumberSummary& summary = column->survey.numbers;
    if (column->kind == Kind::category) {
      (column->survey.tally.distinct() <= 2 ? flags : categories).push_back(column);
    } else {
      const bool is_flag = summary.varies() && !summary.many_valued;
      (is_flag && !full && request.scale != Scaling::none ? flags : numbers).push_back(column);
    }
  }
  std::vector<FittedBlock> blocks;
  const auto add = [&](const char* suffix, const Members& chosen, const Domain& domain,
                       std::optional<double> chosen_full) {
    if (chosen.empty()) return;
    blocks.push_back(make_block(request, chosen, domain, chosen_full));
    if (chosen.size() < members.size()) blocks.back().block.name += suffix;
  };
  add(".numbers", numbers, numbers_domain(request.scale, numbers, full), full);
  add(".flags", flags, flag_domain, std::nullopt);
  add(".categories", categories, {.kind = Domain::Kind::one_hot}, std::nullopt);
  return blocks;
}

}  // namespace

std::vector<ColumnView> Training::views(const ColumnList& sources) const {
  std::vector<ColumnView> all;
  all.reserve(parts.size());
  for (const ColumnMatch& part : parts) all.push_back(part.view(sources));
  return all;
}

FittedInput fit_dense(const Training& training, const InputRequest& request,
                      const ColumnList& sources) {
  std::vector<Candidate> columns = examine(training, request, sources);
  Members members;
  for (const Candidate& column : columns) {
    if (column.is_input()) members.push_back(&column);
  }

  const Table& main = training.parts.front().table();
  const std::vector<const NumberSummary*> numbers = numbers_of(members);
  std::optional<double> full;
  if (numbers.size() == members.size() || std::ssize(numbers) >= fewest_intensities_among_texts) {
    full = full_intensity(numbers, main);
  }

  const bool keeps_positions = full || main.row_shape().size() > 1 ||
                               (request.domain && request.domain->kind == Domain::Kind::counts) ||
                               request.scale == Scaling::none;
  const bool all_constant = std::ranges::all_of(members, &Candidate::is_constant);
  const auto is_used = [&](const Candidate& column) {
    if (!column.is_input()) return false;
    if (column.kind == Kind::number && keeps_positions) return true;
    const bool has_values = column.survey.numbers.count + column.survey.tally.total > 0;
    return !column.is_constant() || (all_constant && has_values);
  };
  std::erase_if(members, [&](const Candidate* column) { return !is_used(*column); });

  FittedInput fitted;
  if (!request.domain) {
    fitted.blocks = split_by_kind(request, members, full);
  } else if (!members.empty()) {
    fitted.blocks.push_back(make_block(request, members, *request.domain, full));
  }
  for (Candidate& column : columns) {
    if (!is_used(column)) {
      fitted.left_out.push_back(std::move(column));
    } else if (column.kind == Kind::category && column.hint != Hint::categorical &&
               column.looks_formatted() && column.survey.numbers.count == 0) {
      fitted.formatted_categories.push_back(column.name);
    }
  }
  return fitted;
}

}  // namespace dbn::columns
