#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <dbn/columns/cell.hpp>

namespace dbn::columns {

struct Level {
  std::string text;             ///< as it was first typed
  std::optional<double> value;  ///< if it is a number
};

/// What true, false, yes, no, 1 or 0 says, in any case.
std::optional<bool> truth_of(const std::string& text, std::optional<double> value = {});

/// The distinct values of a category or a target. Folded levels are numbers by their value. Exact
/// ones keep 1.1 from 1.10, though not 1 from 1.0 or True from TRUE.
class Levels {
 public:
  enum class Case { folded, exact };
  static constexpr Index none = -1;

  explicit Levels(Case letter_case = Case::folded) : case_(letter_case) {}

  /// The level of a number or a text, or `none`.
  Index find(const Cell& cell) const;
  /// The same for other data, which may spell a number or a truth value in another way.
  Index match(const Cell& cell) const;
  /// False, with nothing added, if it is there already.
  bool add(Level level);
  bool add(const Cell& cell);

  Index size() const { return std::ssize(levels_); }
  const Level& operator[](Index at) const { return levels_[at]; }
  const std::vector<Level>& all() const { return levels_; }

  /// Whether level a is listed before level b: a blank, numbers by value, then texts.
  bool before(Index a, Index b) const;

 private:
  std::string key(std::string text, bool is_number = false) const;

  Case case_;
  std::vector<Level> levels_;
  std::unordered_map<double, Index> numbers_;
  std::unordered_map<std::string, Index> texts_;
};

/// How often each level occurs, in bounded memory.
struct Tally {
  static constexpr Index most_levels = 20'000;

  Levels levels;
  std::vector<Index> counts;
  Index untracked = 0;  ///< cells whose level came after the first most_levels
  Index total = 0;

  void add(const Cell& cell);
  /// Exact up to most_levels, and an upper bound past it.
  Index distinct() const { return levels.size() + untracked; }
  /// The `most` commonest levels, in the order of Levels::before().
  std::vector<Index> commonest(Index most) const;
};

}  // namespace dbn::columns
