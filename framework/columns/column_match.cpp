#include <dbn/columns/column_match.hpp>

#include <fmt/format.h>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/columns/name_finder.hpp>

namespace dbn::columns {

ColumnMatch::ColumnMatch(const InputCoding& inputs, const TargetCoding& target, const Data& data)
    : inputs_(inputs), table_(data.table) {
  if (table_.has_header() && match_names()) return;
  if (table_.layout() == Table::Layout::sparse) {
    match_sparse(data.labels.has_value());
  } else {
    match_positions(target);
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

void ColumnMatch::match_positions(const TargetCoding& target) {
  const Index width = table_.columns();
  const Index fitted = inputs_.heading.columns;
  const Index without_target = fitted - std::ssize(inputs_.targets);
  if (width == fitted) return;
  if (width == without_target) {
    rule_ = Rule::without_target;
  } else if (width == target.table_columns && width == fitted + std::ssize(target.places)) {
    rule_ = Rule::with_target;
    added_targets_ = target.places;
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

void ColumnMatch::warn_of_extras(Observer& observer) const {
  if (extras_ > 0) {
    observer.warn(fmt::format("{}: ignoring {} that the training data did not have",
                              table_.source(), count_of(extras_, "column")));
  }
  if (counts_from_zero_) {
    observer.warn(fmt::format(
        "{}: index 0 is taken as the model's first column; in a file that never uses index 0, "
        "index 1 would be",
        table_.source()));
  }
}

}  // namespace dbn::columns
