#include <dbn/columns/selection.hpp>

#include <fmt/format.h>

#include <dbn/base/words.hpp>
#include <dbn/columns/name_finder.hpp>

namespace dbn::columns {
namespace {

/// A key of the description that lists columns.
struct Claimant {
  std::string label;
  const std::vector<std::string>& entries;
  Location where;
  bool is_input = false;
  bool gives_way = false;  ///< naming another claimant's column is no contradiction
};

/// Gives each column to at most one of the claimants, by its number.
class Claims {
 public:
  static constexpr std::int32_t unclaimed = -1;
  static constexpr std::int32_t target = -2;

  Claims(const Heading& heading, const std::string& source, const std::vector<Index>& targets,
         std::vector<Claimant> claimants)
      : finder_(heading),
        source_(source),
        claimants_(std::move(claimants)),
        owners_(heading.columns, unclaimed),
        exact_(heading.columns),
        listed_(heading.columns) {
    for (const Index column : targets) owners_[column] = target;
    for (std::int32_t c = 0; c < std::ssize(claimants_); ++c) claim_names(c);
    for (std::int32_t c = 0; c < std::ssize(claimants_); ++c) claim_patterns(c);
  }

  bool exact(Index column) const { return exact_[column]; }

  /// A claimant's columns in the order it lists them. An input that lists none takes the rest.
  ColumnList take(std::int32_t claimant) {
    ColumnList taken;
    const auto take_from = [&](std::int32_t owner, Index column) {
      if (owners_[column] != owner || listed_[column]) return;
      listed_[column] = true;
      taken.add(column);
    };
    for (const std::string& entry : claimants_[claimant].entries) {
      for (const Index column : finder_.matching(entry)) take_from(claimant, column);
    }
    if (claimants_[claimant].is_input && claimants_[claimant].entries.empty()) {
      for (Index column = 0; column < std::ssize(owners_); ++column) take_from(unclaimed, column);
    }
    return taken;
  }

 private:
  void claim_names(std::int32_t number) {
    const Claimant& claimant = claimants_[number];
    for (const std::string& entry : claimant.entries) {
      const auto column = finder_.exact(entry);
      if (!column) continue;
      const std::int32_t owner = owners_[*column];
      if (owner == unclaimed) {
        owners_[*column] = number;
        exact_[*column] = true;
      } else if (owner == target && claimant.is_input) {
        claimant.where.fail(
            fmt::format("{} names the target {}, which cannot be an input; an rbm can read it "
                        "through a layer of type 'target'",
                        claimant.label, quote(entry)));
      } else if (owner != target && owner != number && !claimant.gives_way) {
        claimant.where.fail(fmt::format("{} and {} both name the column {}",
                                        claimants_[owner].label, claimant.label, quote(entry)));
      }
    }
  }

  void claim_patterns(std::int32_t number) {
    const Claimant& claimant = claimants_[number];
    for (const std::string& entry : claimant.entries) {
      const std::vector<Index> matches = finder_.matching(entry);
      if (matches.empty()) {
        claimant.where.fail(
            fmt::format("{}: {} has {}", claimant.label, source_, finder_.lacks(entry)));
      }
      for (const Index column : matches) {
        if (owners_[column] == unclaimed) owners_[column] = number;
      }
    }
  }

  NameFinder finder_;
  const std::string& source_;
  std::vector<Claimant> claimants_;
  std::vector<std::int32_t> owners_;
  std::vector<bool> exact_;
  std::vector<bool> listed_;
};

}  // namespace

Selection select_columns(const Heading& heading, const std::string& source,
                         const std::vector<Index>& targets, const DataSettings& settings,
                         std::span<const InputRequest> requests) {
  std::vector<Claimant> users{
      {"data.id", settings.id},
      {.label = "data.ignore", .entries = settings.ignore, .gives_way = true}};
  auto next = static_cast<std::int32_t>(users.size());
  for (const InputRequest& request : requests) {
    users.push_back({"input " + quote(request.name), request.columns, request.where, true});
  }
  Claims uses(heading, source, targets, std::move(users));

  Selection selection{.ids = uses.take(0).expand(), .hints = std::vector<Hint>(heading.columns)};
  for (const InputRequest& request : requests) {
    selection.inputs.push_back(uses.take(next++));
    if (selection.inputs.back().size() == 0) {
      request.where.fail(fmt::format(
          "no column of {} is left for input {}: the target, data.id, data.ignore and other inputs "
          "take theirs first",
          source, quote(request.name)));
    }
  }

  for (Index column = 0; column < heading.columns; ++column) {
    if (uses.exact(column)) selection.hints[column] = Hint::named;
  }
  Claims kinds(heading, source, targets,
               {{"data.numeric", settings.numeric}, {"data.categorical", settings.categorical}});
  for (const Index column : kinds.take(0).expand()) selection.hints[column] = Hint::numeric;
  for (const Index column : kinds.take(1).expand()) selection.hints[column] = Hint::categorical;
  return selection;
}

}  // namespace dbn::columns
