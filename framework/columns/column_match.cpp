#include <dbn/columns/column_match.hpp>

#include <fmt/format.h>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/name_finder.hpp>

namespace dbn::columns {
namespace {

constexpr Index rows_for_a_look = 64;
constexpr Index fewest_numbered_rows = 12;

/// Whether the first column is 0, 1, 2... or 1, 2, 3...
bool starts_with_row_numbers(const Table& table) {
  if (table.rows() < fewest_numbered_rows) return false;
  const double first = table.number(0, 0);
  return (first == 0 || first == 1) &&
         std::ranges::all_of(spread_rows(table, rows_for_a_look), [&](Index row) {
           return table.number(row, 0) == first + static_cast<double>(row);
         });
}

/// Missing cells say nothing, and nor does one value that fills the column in a label's stead.
bool may_hold_classes(const Table& table, Index column, const Levels& classes) {
  Tally strangers;
  Index known = 0;
  for (const Index row : spread_rows(table, rows_for_a_look)) {
    if (table.missing(row, column)) continue;
    const Cell cell{table, row, column, table.number(row, column)};
    if (classes.match(cell) == Levels::none) {
      strangers.add(cell);
    } else {
      ++known;
    }
  }
  return strangers.total <= known || (strangers.distinct() == 1 && strangers.total > 1);
}

}  // namespace

ColumnMatch::ColumnMatch(const InputCoding& inputs, const TargetCoding& target, const Data& data)
    : inputs_(inputs), target_(target), table_(data.table) {
  if (table_.has_header() && match_names()) return;
  if (table_.layout() == Table::Layout::sparse) {
    match_sparse(data.labels.has_value());
  } else {
    by_position_ = true;
    match_positions();
  }
}

bool ColumnMatch::match_names() {
  const Heading& fitted = inputs_.heading;
  bool same = table_.columns() >= fitted.columns;
  for (Index c = 0; same && c < fitted.columns; ++c) same = table_.name(c) == fitted.name(c);
  if (same) return true;

  const NameFinder finder(fitted);
  std::vector<Index> named(fitted.columns, -1);
  Index found = 0;
  for (Index c = 0; c < table_.columns(); ++c) {
    if (const auto source = finder.exact(table_.name(c)); source && named[*source] < 0) {
      named[*source] = c;
      ++found;
    }
  }
  if (found < std::min(fitted.columns, table_.columns())) {
    const std::vector<Index> caseless = match_caseless(fitted.names, table_.names());
    for (Index source = 0; source < std::ssize(caseless); ++source) {
      if (named[source] < 0) named[source] = caseless[source];
    }
  }
  // A header serves a model that had none only if it spells out the names x1, x2...
  if (fitted.names.empty() && found < fitted.columns - std::ssize(inputs_.targets)) return false;
  named_ = std::move(named);
  rule_ = Rule::named;
  return true;
}

void ColumnMatch::match_sparse(bool has_labels) {
  const Heading& fitted = inputs_.heading;
  const Index first_number = table_.first_index();
  Index known = fitted.columns;
  if (fitted.sparse) {
    shift_ = fitted.first_number - first_number;
  } else {
    counts_from_zero_ = first_number == 0;
    if (has_labels || table_.columns() != fitted.columns) {
      rule_ = Rule::without_target;
      known -= std::ssize(inputs_.targets);
    }
  }
  extras_ = std::max<Index>(shift_, 0) + std::max<Index>(table_.columns() - known - shift_, 0);
}

void ColumnMatch::match_positions() {
  const Index width = table_.columns();
  const Index fitted = inputs_.heading.columns;
  const Index without_target = fitted - std::ssize(inputs_.targets);
  if (width == fitted) return;
  if (width == without_target) {
    rule_ = Rule::without_target;
  } else if (width == target_.table_columns && width == fitted + std::ssize(target_.places)) {
    rule_ = Rule::with_target;
    added_targets_ = target_.places;
    std::ranges::sort(added_targets_);
  } else if (width > fitted && inputs_.heading.sparse && table_.layout() != Table::Layout::cells) {
    extras_ = width - fitted;  // a sparse file does not show its last columns if they are all zero
  } else {
    throw InputError(fmt::format(
        "{} has {}, but the model expects {}{}; {} has no header, so they are matched by position",
        table_.source(), count_of(width, "column"), without_target,
        without_target == fitted ? "" : fmt::format(", or {} with the target", fitted),
        table_.has_header() ? "the training data" : "it"));
  }
}

Index ColumnMatch::find(Index source) const {
  Index column = source + shift_;
  if (rule_ == Rule::named) {
    column = named_[source];
  } else if (rule_ == Rule::without_target) {
    const auto next = std::ranges::lower_bound(inputs_.targets, source);
    if (next != inputs_.targets.end() && *next == source) return -1;
    column -= next - inputs_.targets.begin();
  } else if (rule_ == Rule::with_target) {
    for (const Index added : added_targets_) column += added <= column ? 1 : 0;
  }
  return column < table_.columns() ? column : -1;
}

ColumnView ColumnMatch::view(const ColumnList& sources) const {
  ColumnView view(table_, sources.size());
  Index slot = 0;
  for (const ColumnList::Run& run : sources.runs()) {
    if (rule_ == Rule::shifted) {
      const Index first = run.first + shift_;
      const Index begin = std::max<Index>(first, 0);
      const Index end = std::min(first + run.count, table_.columns());
      if (begin < end) view.add({slot + begin - first, begin, end - begin});
    } else {
      for (Index i = 0; i < run.count; ++i) {
        if (const Index column = find(run.first + i); column >= 0) view.add({slot + i, column, 1});
      }
    }
    slot += run.count;
  }
  return view;
}

ColumnView ColumnMatch::complete_view(const ColumnList& sources) const {
  ColumnView found = view(sources);
  if (found.complete() || table_.layout() == Table::Layout::sparse) return found;
  std::vector<Index> absent = sources.expand();
  std::erase_if(absent, [&](Index source) { return find(source) >= 0; });
  const std::vector<std::string> names = inputs_.heading.names_of(absent);

  std::vector<std::string> unused = Heading::of(table_).names;
  const NameFinder finder(inputs_.heading);
  std::erase_if(unused, [&](const std::string& name) { return finder.exact(name).has_value(); });
  throw InputError(
      fmt::format("{} lacks the column{} {}, which the model reads{}", table_.source(),
                  names.size() == 1 ? "" : "s", list_quoted(names),
                  unused.empty() ? "" : "; the model does not know its " + list_quoted(unused)));
}

void ColumnMatch::report_positions(Observer& observer) const {
  const bool holds_target = !target_.places.empty() && table_.columns() == target_.table_columns;
  if (!holds_target) {
    if (table_.has_header() == inputs_.heading.names.empty()) {
      observer.note(table_.source() + ": columns are matched by position");
    }
    return;
  }
  std::vector<std::string> names;
  for (const Index place : target_.places) names.push_back(table_.name(place));
  const std::string match = fmt::format(
      "{}: columns are matched by position, with {} taken as the target and not as an input",
      table_.source(), list_quoted(names));
  if (!inputs_.may_be_numbered && starts_with_row_numbers(table_)) {
    throw InputError(
        match + ", but the first column numbers the rows, which it did not in training; remove it");
  }
  if (target_.task == Task::classification &&
      !may_hold_classes(table_, target_.places.front(), target_.classes)) {
    throw InputError(
        fmt::format("{}, but most of its values are none of the classes {}; put the columns in the "
                    "order of training, or leave the target out",
                    match, list_quoted(target_.target.classes)));
  }
  observer.note(match);
}

void ColumnMatch::report(Observer& observer) const {
  if (by_position_) report_positions(observer);
  if (extras_ > 0) {
    std::string text = fmt::format("{}: ignoring {} that the training data did not have",
                                   table_.source(), count_of(extras_, "column"));
    if (shift_ != 0) {
      const std::string cause = fmt::format(
          "its indices start at {} and the model's at {}; write both files with the same first "
          "index (zero_based in scikit-learn)",
          table_.first_index(), inputs_.heading.first_number);
      // It has index 0 and lacks the model's last: every feature has moved by one.
      if (shift_ > 0 && table_.columns() == inputs_.heading.columns) {
        throw InputError(table_.source() + ": " + cause);
      }
      text += "; " + cause;
    }
    observer.warn(text);
  }
  if (counts_from_zero_) {
    observer.warn(fmt::format(
        "{}: index 0 is taken as the model's first column; in a file that never uses index 0, "
        "index 1 would be",
        table_.source()));
  }
}

}  // namespace dbn::columns
