#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <dbn/data/table.hpp>
#include <dbn/store/archive.hpp>

namespace dbn {

/// Users or items, numbered as they first appear.
class Names {
 public:
  Index add(const std::string& name);
  std::optional<Index> find(const std::string& name) const;
  const std::string& operator[](Index number) const { return names_[number]; }
  Index size() const { return std::ssize(names_); }

  /// Each name, followed by a zero byte.
  std::string to_text() const;
  static Names from_text(const std::string& text);

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, Index> numbers_;
};

/// Where a table holds user, item and rating.
struct RatingColumns {
  std::optional<Index> user, item, rating;

  /// By the `names` that are given and there, then by their usual names, then in that order.
  RatingColumns(const Table& table, const std::array<std::string, 3>& names);
};

/// A rating as the RBM sees it. With a user-based one, `row` is the user and `column` the item.
struct Rating {
  std::int32_t row, column, level;
};

/// The observed ratings, and the few levels that they take.
struct RatingSet {
  Names rows, columns;
  std::vector<float> levels;    ///< rising
  std::vector<Rating> ratings;  ///< by row, then column

  /// Of a pair that is rated twice, the later rating counts. Rows without a rating are left out.
  static RatingSet read(const Table& table, Index row_column, Index column_column,
                        Index rating_column);
  static RatingSet load(const Archive& archive);
  void save(Archive& archive) const;

  /// The level nearest to a value.
  std::int32_t level_of(double value) const;
};

/// The part of `ratings`, which are sorted by row, that belongs to one row.
std::span<const Rating> ratings_of(std::span<const Rating> ratings, Index row);

/// A user or item as it was typed, except that 12.0 is 12: a column with a gap is often saved so.
std::string name_at(const Table& table, Index row, Index column);

/// NaN if the cell is missing. Throws InputError if it is no finite number.
double rating_at(const Table& table, Index row, Index column);

}  // namespace dbn
