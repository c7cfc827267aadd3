#include <fmt/format.h>

#include <numeric>

#include <dbn/base/words.hpp>
#include <dbn/detail/rating_net.hpp>
#include <dbn/detail/report/plot.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/detail/statistics.hpp>

namespace dbn::page {
namespace {

/// The most rated columns of a recommender's RBM: its items, or with `by: item` its users.
struct RatedColumns {
  std::vector<std::string> names;
  std::vector<double> means;
  Tensor tastes;  ///< columns x units: how much a higher rating raises the unit

  RatedColumns(const RatingSet& set, const Tensor& weights) {
    std::vector<float> counts(set.columns.size());
    std::vector<double> sums(counts.size());
    for (const Rating& rating : set.ratings) {
      ++counts[rating.column];
      sums[rating.column] += set.levels[rating.level];
    }
    const std::vector<Index> chosen = detail::highest(counts, most_embedded_rows);
    const Index levels = std::ssize(set.levels);
    const double middle = std::accumulate(set.levels.begin(), set.levels.end(), 0.0) / levels;
    tastes = Tensor(std::ssize(chosen), weights.columns);
    for (Index r = 0; r < tastes.rows; ++r) {
      names.push_back(set.columns[chosen[r]]);
      means.push_back(sums[chosen[r]] / counts[chosen[r]]);
      for (Index level = 0; level < levels; ++level) {
        for (Index unit = 0; unit < tastes.columns; ++unit) {
          tastes(r, unit) +=
              (set.levels[level] - middle) * weights(chosen[r] * levels + level, unit);
        }
      }
    }
  }
};

Section rating_scores(const Recommender& recommender, const detail::RatingNet& net, const Data& all,
                      RandomKey key, std::vector<Headline>& headlines) {
  const Data data = all.select(some_rows(all.rows(), most_scored_rows, key));
  const Evaluation evaluation = recommender.evaluate(data);
  headlines = headlines_of(evaluation);
  const Index column = *net.columns_in(data.table, 3).rating;
  std::vector<double> truth;
  for (Index r = 0; r < data.rows(); ++r) truth.push_back(rating_at(data.table, r, column));
  const Recommender quiet(recommender.archive(), "the recommender",
                          unobserved(recommender.runtime()));
  return {"Scores", "On " + rows_among(evaluation.rows, all.rows()) + ".",
          residual_panels(data.table.name(column), truth, quiet.predict(data))};
}

}  // namespace

Page recommender_page(const Recommender& recommender, const std::optional<Data>& ratings,
                      const ReportOptions& options) {
  const Archive& archive = recommender.archive();
  const detail::RatingNet net(Description::parse(archive.texts.at("description")),
                              UnitLibrary(recommender.runtime().plugin_path));
  const RatingSet set = RatingSet::load(archive);
  Tensors all = archive.tensors;
  const Tensors tensors = unnest(all, stage_prefix(Stage::pretrained));
  const Vertex& hidden = net.hidden;
  const RandomKey key = RandomKey(options.seed) / "report";
  const Index inputs = set.columns.size() * std::ssize(set.levels);
  const RatedColumns columns(
      set, tensor_of_shape(tensors, hidden.prefix() + "weights", inputs, hidden.units.width));
  const Tensor by_unit = transposed(columns.tastes);
  const std::string column = net.by_user() ? "item" : "user";
  const std::string summary = recommender.summary();
  std::vector<double> values;
  for (const Rating& rating : set.ratings) values.push_back(set.levels[rating.level]);

  Page page{options.title.empty() ? "A recommender" : options.title,
            "An RBM over " + summary.substr(0, summary.find('\n')) + "."};
  const Section scores =
      ratings ? rating_scores(recommender, net, *ratings, key, page.headlines) : Section();
  page.headlines.push_back({"weights", grouped(inputs * hidden.units.width), "in 1 layer"});
  page.sections = {
      {"Network", "",
       panels(
           panel(
               "Layers", "a softmax for each " + column + ", under one RBM",
               diagram({{net.input.name, set.columns.size(), "softmaxes", "c2"},
                        {hidden.name, hidden.units.width, hidden.units.type.name(), "c0", {0}}})) +
           panel("Ratings", "those that it was trained on", histogram(values, "rating", "count")))},
      learning_section(curves(tensors, Stage::pretrained, {hidden.name})),
      scores,
      {"Filters",
       "A high rating of an amber " + column + " raises the unit, and of a blue one lowers it.",
       strongest_names(hidden.name, columns.names, by_unit.rows, true,
                       [&](Index unit) {
                         return std::vector(by_unit.row(unit).begin(), by_unit.row(unit).end());
                       })},
      {"Map",
       fmt::format("The {} with the most ratings, placed by their weights and coloured by their "
                   "mean rating.",
                   count_of(columns.tastes.rows, column)),
       feature_map(columns.tastes, Groups::of_values(columns.means, "mean rating"), key / "map")},
      settings_section(net.description, net.description.tree())};
  return page;
}

}  // namespace dbn::page
