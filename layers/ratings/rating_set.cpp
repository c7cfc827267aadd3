#include <dbn/layers/ratings/rating_set.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <dbn/base/error.hpp>
#include <dbn/base/letters.hpp>
#include <dbn/base/words.hpp>

namespace dbn {
namespace {

constexpr std::size_t most_levels = 21;
constexpr Index bins = 10;             // for ratings with more values than that
constexpr Index most_names = 1 << 24;  // a model stores their numbers as floats

// The distinct values, or else the means of equal intervals.
std::vector<float> levels_for(std::span<const double> values) {
  std::map<double, std::pair<double, double>> groups;  // sum and count
  for (const double value : values) {
    if (groups.size() <= most_levels) groups[value] = {value, 1};
  }
  if (groups.size() > most_levels) {
    groups.clear();
    const auto [lowest, highest] = std::ranges::minmax(values);
    for (const double value : values) {
      auto& [sum, count] = groups[std::min<double>(
          std::floor(bins * (value - lowest) / (highest - lowest)), bins - 1)];
      sum += value;
      ++count;
    }
  }
  std::vector<float> levels;
  levels.reserve(groups.size());
  for (const auto& [key, group] : groups) levels.push_back(group.first / group.second);
  return levels;
}

std::pair<int, int> pair_of(const Rating& rating) { return {rating.row, rating.column}; }

}  // namespace

Index Names::add(const std::string& name) {
  const auto [entry, is_new] = numbers_.emplace(name, size());
  if (is_new) names_.push_back(name);
  if (size() > most_names)
    throw InputError("there are over " + count_of(most_names, "user") + " or items");
  return entry->second;
}

std::optional<Index> Names::find(const std::string& name) const {
  const auto found = numbers_.find(name);
  return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
}

std::string Names::to_text() const {
  std::string text;
  for (const std::string& name : names_) text.append(name).push_back('\0');
  return text;
}

Names Names::from_text(const std::string& text) {
  Names names;
  std::istringstream stream(text);
  for (std::string name; std::getline(stream, name, '\0');) names.add(name);
  return names;
}

RatingColumns::RatingColumns(const Table& table, const std::array<std::string, 3>& names) {
  const std::array places{&user, &item, &rating};
  const std::array usual{"user", "item", "rating"};
  const auto take_first = [&](std::size_t role, auto matches) {
    for (Index column = 0; column < table.columns() && !*places.at(role); ++column) {
      if (column != user && column != item && column != rating && matches(table.name(column)))
        *places.at(role) = column;
    }
  };
  for (std::size_t r = 0; r < 3; ++r)
    take_first(r, [&](const std::string& name) { return name == names.at(r); });
  for (std::size_t r = 0; r < 3; ++r)
    take_first(r,
               [&](const std::string& name) { return lower_case(name).starts_with(usual.at(r)); });
  for (std::size_t r = 0; r < 3; ++r) {
    // A name that was given is never replaced by a guess.
    if (names.at(r).empty() || !table.has_header())
      take_first(r, [](const std::string&) { return true; });
  }
}

std::string name_at(const Table& table, Index row, Index column) {
  std::string name = table.text(row, column);
  const std::size_t point = name.find_first_not_of("0123456789");
  if (point > 0 && point != std::string::npos && name[point] == '.' &&
      name.find_first_not_of('0', point + 1) == std::string::npos) {
    name.erase(point);
  }
  return name;
}

double rating_at(const Table& table, Index row, Index column) {
  const double value = table.number(row, column);
  if (std::abs(value) < 1e30 || table.missing(row, column)) return value;
  throw InputError(table.place(row, column) + " holds " + quote(table.text(row, column)) +
                   ", but a rating must be a number");
}

RatingSet RatingSet::read(const Table& table, Index row_column, Index column_column,
                          Index rating_column) {
  RatingSet set;
  std::vector<double> values;
  for (Index r = 0; r < table.rows(); ++r) {
    const double value = rating_at(table, r, rating_column);
    if (std::isnan(value)) continue;
    const auto number_in = [&](Names& names, Index column) {
      const std::string name = name_at(table, r, column);
      if (name.empty() || name.find('\0') != std::string::npos)
        throw InputError(table.place(r, column) + " holds no name");
      return static_cast<std::int32_t>(names.add(name));
    };
    set.ratings.push_back(
        {number_in(set.rows, row_column), number_in(set.columns, column_column), 0});
    values.push_back(value);
  }
  set.levels = levels_for(values);
  if (set.levels.size() < 2)
    throw InputError(table.source() + " needs ratings of two different values or more");
  for (std::size_t i = 0; i < values.size(); ++i) set.ratings[i].level = set.level_of(values[i]);
  std::ranges::reverse(set.ratings);
  std::ranges::stable_sort(set.ratings, {}, pair_of);
  set.ratings.erase(std::ranges::unique(set.ratings, {}, pair_of).begin(), set.ratings.end());
  return set;
}

void RatingSet::save(Archive& archive) const {
  archive.texts["rows"] = rows.to_text();
  archive.texts["columns"] = columns.to_text();
  (archive.tensors["levels"] = Tensor(1, std::ssize(levels))).values = levels;
  Tensor& triples = archive.tensors["ratings"] = Tensor(std::ssize(ratings), 3);
  for (Index i = 0; i < triples.rows; ++i) {
    std::ranges::copy(std::array{ratings[i].row, ratings[i].column, ratings[i].level},
                      triples.row(i).begin());
  }
}

RatingSet RatingSet::load(const Archive& archive) {
  const auto require = [](bool sound) {
    if (!sound) throw InputError("the model's ratings are damaged");
  };
  require(archive.texts.contains("rows") && archive.texts.contains("columns") &&
          archive.tensors.contains("levels") && archive.tensors.contains("ratings"));
  RatingSet set{Names::from_text(archive.texts.at("rows")),
                Names::from_text(archive.texts.at("columns")), archive.tensors.at("levels").values};
  const Tensor& triples = archive.tensors.at("ratings");
  require(triples.columns == 3 && triples.rows > 0 && set.levels.size() <= most_levels);
  for (Index i = 0; i < triples.rows; ++i) {
    const auto below = [&](Index column, Index limit) {
      require(triples(i, column) >= 0 && triples(i, column) < limit);
      return static_cast<std::int32_t>(triples(i, column));
    };
    set.ratings.push_back({below(0, set.rows.size()), below(1, set.columns.size()),
                           below(2, std::ssize(set.levels))});
  }
  require(std::ranges::is_sorted(set.ratings, {}, pair_of));
  return set;
}

std::int32_t RatingSet::level_of(double value) const {
  const auto nearest =
      std::ranges::min_element(levels, {}, [&](float level) { return std::abs(level - value); });
  return static_cast<std::int32_t>(nearest - levels.begin());
}

std::span<const Rating> ratings_of(std::span<const Rating> ratings, Index row) {
  return std::ranges::equal_range(ratings, row, {}, &Rating::row);
}

}  // namespace dbn
