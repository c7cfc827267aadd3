#include <dbn/columns/consistency.hpp>

#include <algorithm>

#include <dbn/base/error.hpp>

namespace dbn::columns {
namespace {

bool overlap(const ColumnList& rising) {
  return std::ranges::adjacent_find(rising.runs(), [](const auto& run, const auto& next) {
           return run.first + run.count > next.first;
         }) != rising.runs().end();
}

void check_sparse(const InputBlock& block, const BlockCoding& coding) {
  require_stored(coding.columns.empty() && coding.means.empty() && coding.lowest <= 0 &&
                     coding.highest > 0 && block.domain.kind != Domain::Kind::one_hot,
                 "a sparse block does not keep its zeros");
  require_stored(!overlap(coding.sources), "a sparse block's columns do not rise");
  require_stored((coding.scales.empty() || std::ssize(coding.scales) == block.width) &&
                     std::ranges::all_of(coding.scales, [](float scale) { return scale > 0; }),
                 "a sparse block has wrong scales");
}

void check_dense(const InputBlock& block, const BlockCoding& coding) {
  require_stored(std::ssize(coding.columns) == coding.sources.size() &&
                     std::ssize(coding.means) == block.width && coding.scales.empty(),
                 "the lists of a block differ in length");
  for (const float mean : coding.means) {
    require_stored(coding.clamp(mean) == mean, "a mean is out of bounds");
  }
  for (const ColumnCoding& column : coding.columns) {
    require_stored(
        block.domain.kind != Domain::Kind::one_hot || (column.category && !column.category->flag),
        "a one-hot block holds a column that is no category");
  }
}

void check_inputs(const InputCoding& inputs) {
  const Heading& heading = inputs.heading;
  require_stored(heading.names.empty() || std::ssize(heading.names) == heading.columns,
                 "the names do not match the columns");
  require_stored(std::ranges::is_sorted(inputs.targets), "the target columns do not rise");
  ColumnList used;
  for (const Index target : inputs.targets) used.add(target);
  for (std::size_t b = 0; b < inputs.blocks.size(); ++b) {
    const InputBlock& block = inputs.blocks[b];
    const BlockCoding& coding = inputs.codings[b];
    const bool in_domain =
        block.domain.kind != Domain::Kind::bounded ||
        (coding.lowest == block.domain.lowest && coding.highest == block.domain.highest);
    require_stored(coding.sources.size() > 0, "a block has no columns");
    require_stored(coding.lowest < coding.highest && in_domain, "a block has wrong bounds");
    (block.sparse ? check_sparse : check_dense)(block, coding);
    for (const ColumnList::Run& run : coding.sources.runs()) used.add(run.first, run.count);
  }
  require_stored(!overlap(used.sorted()), "a column is used twice");
}

void check_target(const TargetCoding& coding) {
  const Target& target = coding.target;
  const bool classifies = coding.task == Task::classification;
  require_stored((classifies ? target.classes.size() >= 2 : target.classes.empty()) &&
                     target.class_shares.size() == target.classes.size(),
                 "the classes do not fit the task");
  require_stored(target.means.empty() == (coding.task != Task::regression) &&
                     target.scales.size() == target.means.size(),
                 "the targets' scales do not fit the task");
  const std::size_t named = target.columns.size();
  require_stored((named == 0 || coding.task == Task::none ||
                  named == (classifies ? 1 : target.means.size())) &&
                     (coding.places.empty() || coding.places.size() == named),
                 "the target columns do not fit the task");
}

}  // namespace

void require_stored(bool holds, std::string_view problem) {
  if (!holds) throw InputError("the model's columns are damaged: " + std::string(problem));
}

void check_stored(const InputCoding& inputs, const TargetCoding& target) {
  check_inputs(inputs);
  check_target(target);
}

}  // namespace dbn::columns
