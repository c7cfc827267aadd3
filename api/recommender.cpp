#include <dbn/recommender.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/rating_net.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/detail/value_scores.hpp>

namespace dbn {
namespace detail {

constexpr double prior_count = 5;  // how far the mean of a few ratings is drawn to that of all

// Mean ratings, for users and items that the RBM has not seen.
struct Averages {
  double overall = 0;
  std::vector<double> of_rows, of_columns;

  explicit Averages(const RatingSet& set) {
    for (const Rating& rating : set.ratings)
      overall += 1.0 * set.levels[rating.level] / set.ratings.size();
    of_rows = means_by(set, &Rating::row, set.rows.size());
    of_columns = means_by(set, &Rating::column, set.columns.size());
  }

  std::vector<double> means_by(const RatingSet& set, std::int32_t Rating::* side,
                               Index size) const {
    std::vector<double> sums(size, prior_count * overall), counts(size, prior_count);
    for (const Rating& rating : set.ratings) {
      sums[rating.*side] += set.levels[rating.level];
      ++counts[rating.*side];
    }
    std::ranges::transform(sums, counts, sums.begin(), std::divides());
    return sums;
  }
};

// A user who asks for recommendations, and what they have rated: the item's number, and a level.
struct Asker {
  std::optional<Index> number;
  std::vector<Rating> rated;
};

}  // namespace detail

using detail::Asker;

struct Recommender::Contents {
  Archive archive;
  detail::RatingNet net;
  RatingSet set;
  RatingRbm rbm;
  detail::Averages averages{set};
  Tensor hidden_means{set.rows.size(), net.hidden.units.width};

  Contents(Archive stored, const std::string& source, const Runtime& runtime)
      : archive(std::move(stored)),
        net(Description::stored(archive.texts["description"], source),
            UnitLibrary(runtime.plugin_path)),
        set(RatingSet::load(archive)),
        rbm(net.rbm(set, pretrained(archive.tensors), {})) {
    const ScratchTile means(rbm.hidden_row());
    for (Index row = 0; row < set.rows.size(); ++row) {
      rbm.infer(ratings_of(set.ratings, row), means);
      write_block(means, hidden_means, row);
    }
  }

  static Tensors pretrained(Tensors all) { return unnest(all, stage_prefix(Stage::pretrained)); }

  const Names& users() const { return net.by_user() ? set.rows : set.columns; }
  const Names& items() const { return net.by_user() ? set.columns : set.rows; }

  double expect(std::optional<Index> user, std::optional<Index> item) const {
    const auto [row, column] = net.by_user() ? std::pair(user, item) : std::pair(item, user);
    if (!row || !column)
      return row      ? averages.of_rows[*row]
             : column ? averages.of_columns[*column]
                      : averages.overall;
    const ScratchTile means(rbm.hidden_row());
    read_block(hidden_means, means, *row);
    const Rating pair{0, static_cast<std::int32_t>(*column), 0};
    return rbm.expect({&pair, 1}, means).front();
  }

  /// For every item.
  std::vector<float> expect_all(const Asker& asker) const {
    std::vector<Rating> all(items().size());
    for (std::size_t item = 0; item < all.size(); ++item)
      all[item].column = static_cast<std::int32_t>(item);
    if (net.by_user() && !asker.rated.empty()) {
      const ScratchTile means(rbm.hidden_row());
      rbm.infer(asker.rated, means);
      return rbm.expect(all, means);
    }
    std::vector<float> expected(all.size());
    for (Index item = 0; item < std::ssize(all); ++item)
      expected[item] = expect(asker.number, item);
    return expected;
  }

  std::vector<Asker> askers(const Table& table, Names& names) const {
    const RatingColumns columns = net.columns_in(table, 1);
    std::vector<Asker> found;
    std::vector<Index> asker_of(users().size(), -1);
    for (Index r = 0; r < table.rows(); ++r) {
      const std::string name = name_at(table, r, *columns.user);
      if (name.empty()) continue;
      const Index at = names.add(name);
      if (at == std::ssize(found)) found.push_back({users().find(names[at])});
      if (found[at].number) asker_of[*found[at].number] = at;
      if (found[at].number || !columns.item || !columns.rating) continue;
      const std::optional<Index> item = items().find(name_at(table, r, *columns.item));
      const double rating = rating_at(table, r, *columns.rating);
      if (!item || std::isnan(rating)) continue;
      std::erase_if(found[at].rated,
                    [&](const Rating& earlier) { return earlier.column == *item; });
      found[at].rated.push_back({0, static_cast<std::int32_t>(*item), set.level_of(rating)});
    }
    for (Rating rating : set.ratings) {
      if (!net.by_user()) std::swap(rating.row, rating.column);
      if (asker_of[rating.row] >= 0) found[asker_of[rating.row]].rated.push_back(rating);
    }
    return found;
  }
};

Recommender::Recommender(Archive archive, const std::string& source, Runtime runtime)
    : runtime_(std::move(runtime)) {
  if (!is_in(archive))
    throw InputError(source + " is no recommender: its description has no `ratings` layer");
  contents_ = std::make_shared<Contents>(std::move(archive), source, runtime_);
}

Recommender Recommender::load(const std::filesystem::path& path, Runtime runtime) {
  return {load_archive(path), path.string(), std::move(runtime)};
}

AnyModel load_any(const std::filesystem::path& path, const Runtime& runtime) {
  Archive archive = load_archive(path);
  if (Recommender::is_in(archive)) return Recommender(std::move(archive), path, runtime);
  return Model::from_archive(std::move(archive), path, runtime);
}

const Archive& Recommender::archive() const { return contents_->archive; }

void Recommender::save(const std::filesystem::path& path) const {
  save_archive(contents_->archive, path);
}

std::vector<double> Recommender::predict(const Data& pairs) const {
  const Table& table = pairs.table;
  const RatingColumns columns = contents_->net.columns_in(table, 2);
  std::vector<double> expected(table.rows());
  std::vector<char> is_new(table.rows());
  with_threads(runtime_.threads, [&] {
    parallel_ranges(table.rows(), [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) {
        const auto user = contents_->users().find(name_at(table, r, *columns.user));
        const auto item = contents_->items().find(name_at(table, r, *columns.item));
        is_new[r] = user && item ? 0 : 1;
        expected[r] = contents_->expect(user, item);
      }
    });
  });
  if (const Index count = std::ranges::count(is_new, 1); count > 0) {
    runtime_.observer->warn(fmt::format("a new user or item in {} of {}: mean ratings stand in",
                                        count, count_of(table.rows(), "row")));
  }
  return expected;
}

Evaluation Recommender::evaluate(const Data& ratings) const {
  const Index column = *contents_->net.columns_in(ratings.table, 3).rating;
  const std::vector<double> expected = predict(ratings);
  const double mean = contents_->averages.overall;
  detail::ValueScores scores;
  for (Index r = 0; r < ratings.rows(); ++r)
    scores.add(expected[r] - mean, rating_at(ratings.table, r, column) - mean);
  if (scores.cells == 0) throw InputError("no row of " + ratings.table.source() + " has a rating");
  return {.rows = scores.cells, .rmse = scores.rmse(1), .r2 = scores.r2()};
}

Columns Recommender::recommend(const Data& users, Index count) const {
  Names names;
  const std::vector<Asker> askers = contents_->askers(users.table, names);
  std::vector<std::vector<std::pair<Index, float>>> best(askers.size());  // items and ratings
  with_threads(runtime_.threads, [&] {
    parallel_jobs(std::ssize(askers), [&](Index a) {
      std::vector<float> expected = contents_->expect_all(askers[a]);
      for (const Rating& rating : askers[a].rated) expected[rating.column] = -HUGE_VALF;
      for (const Index item : detail::highest(expected, count)) {
        if (std::isfinite(expected[item])) best[a].emplace_back(item, expected[item]);
      }
    });
  });
  std::vector<std::string> user_column, item_column;
  std::vector<double> ratings;
  for (Index a = 0; a < std::ssize(best); ++a) {
    for (const auto& [item, rating] : best[a]) {
      user_column.push_back(names[a]);
      item_column.push_back(contents_->items()[item]);
      ratings.push_back(rating);
    }
  }
  return {{"user", "item", "prediction"},
          {std::move(user_column), std::move(item_column), std::move(ratings)}};
}

std::string Recommender::summary() const {
  const Contents& all = *contents_;
  return fmt::format("{} from {:g} to {:g}, by {} of {}\n\n{}",
                     count_of(std::ssize(all.set.ratings), "rating"), all.set.levels.front(),
                     all.set.levels.back(), count_of(all.users().size(), "user"),
                     count_of(all.items().size(), "item"), all.archive.texts.at("description"));
}

}  // namespace dbn
