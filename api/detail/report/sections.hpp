#pragma once

#include <dbn/detail/report/page.hpp>
#include <dbn/detail/report/subject.hpp>

// The two pages, the sections of a model's, and the parts of those that a recommender's has too.
namespace dbn::page {

inline constexpr Index most_embedded_rows = 1500;
inline constexpr Index most_scored_rows = 100'000;
inline constexpr std::size_t most_layers_shown = 12;
inline constexpr std::size_t most_inputs_shown = 4;

// model.cpp and recommender.cpp
Page model_page(const Subject& subject, Observer& observer);
Page recommender_page(const Recommender& recommender, const std::optional<Data>& ratings,
                      const ReportOptions& options);

// network.cpp
struct Box {
  std::string name;
  Index units;
  std::string type;
  std::string colour;
  std::vector<Index> parents;  ///< earlier boxes
  bool lateral = false;        ///< its units are coupled to each other
};
Html diagram(const std::vector<Box>& boxes);
Section network_section(const Subject& subject);

// curves.cpp
std::string stage_words(Stage stage);
/// A chart for each tensor named LAYER/curve/..., in the order of `layers`.
Html curves(const Tensors& tensors, Stage stage, const std::vector<std::string>& layers);
Section learning_section(const Html& charts);

// settings.cpp
/// `pinned` is the description as a model file holds it.
Section settings_section(const Description& description, const Node& pinned);

// scores.cpp
std::vector<Headline> headlines_of(const Evaluation& evaluation);
Html residual_panels(const std::string& name, std::span<const double> truth,
                     std::span<const double> predicted);
/// Adds the scores to `headlines`.
Section scores_section(const Subject& subject, std::vector<Headline>& headlines);

// filters.cpp
/// For the units whose `pulls` are largest, the names that pull hardest.
Html strongest_names(const std::string& layer, const std::vector<std::string>& names, Index units,
                     bool either_way, FunctionRef<std::vector<float>(Index)> pulls);
Section filters_section(const Subject& subject);

// rows.cpp
Section reconstructions_section(const Subject& subject);
Section samples_section(const Subject& subject);

// features.cpp
/// Rows of two values as they are, and others by t-SNE.
Html feature_map(const Tensor& features, const Groups& groups, RandomKey key);
Section map_section(const Subject& subject);
Section activity_section(const Subject& subject);

}  // namespace dbn::page
