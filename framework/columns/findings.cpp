#include <dbn/columns/findings.hpp>

#include <fmt/format.h>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn::columns {
namespace {

constexpr Index most_warnings = 8;

std::string explain(Findings::Problem problem, const BlockCoding& block) {
  using enum Findings::Problem;
  if (problem == stray) {
    return "which is not a finite number and counts as missing (data.categorical reads a column as "
           "categories)";
  }
  if (problem == new_level) return "which training did not see, so it counts as missing";
  if (problem == missing_in_sparse) return "which counts as zero in a sparse input";
  return fmt::format("but without scaling {} values from {:g} to {:g}",
                     block.units.empty() ? "this input takes" : block.units + " units take",
                     block.lowest, block.highest);
}

}  // namespace

void Findings::Batch::add(Problem problem, const Cell& cell, const BlockCoding& block) {
  // These two are told once a table, as one cause may touch any number of columns.
  const bool once = problem == Problem::outside || problem == Problem::missing_in_sparse;
  Entry& entry = entries_[{problem, once ? 0 : cell.column}];
  if (entry.cells++ > 0) return;
  entry.row = cell.row;
  entry.text = cell.describe() + ", " + explain(problem, block);
}

void Findings::merge(Batch batch) {
  const std::scoped_lock lock(mutex_);
  for (auto& [key, entry] : batch.entries_) {
    Batch::Entry& kept = all_.entries_[key];
    const Index cells = kept.cells + entry.cells;
    if (kept.cells == 0 || entry.row < kept.row) kept = std::move(entry);
    kept.cells = cells;
  }
}

void Findings::report(Observer& observer) const {
  Index told = 0;
  for (const auto& [key, entry] : all_.entries_) {
    if (key.first == Problem::outside) throw InputError(entry.text);
    if (told++ >= most_warnings) continue;
    observer.warn(entry.cells == 1 ? entry.text
                                   : fmt::format("{}; likewise {}", entry.text,
                                                 count_of(entry.cells - 1, "more cell")));
  }
  if (told > most_warnings) {
    observer.warn("cells also count as missing in " +
                  count_of(told - most_warnings, "more column"));
  }
}

}  // namespace dbn::columns
