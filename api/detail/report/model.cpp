#include <fmt/format.h>

#include <dbn/base/words.hpp>
#include <dbn/columns/coding.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/detail/statistics.hpp>

namespace dbn::page {
namespace {

std::string kind_of(const Model& model) {
  if (model.has_decoder()) return "An autoencoder";
  if (!model.can_predict()) return "A model without a head";
  const Index classes = std::ssize(model.classes());
  return classes > 0 ? fmt::format("A classifier of {} classes", grouped(classes))
                     : "A regressor of " + count_of(std::ssize(model.target_names()), "target");
}

Html subtitle_of(const Subject& subject) {
  std::vector<std::string> stages;
  for (const Stage stage : all_stages) {
    if (subject.model.has(stage)) stages.push_back(stage_words(stage));
  }
  const std::string model = fmt::format("{}, {}.", kind_of(subject.model), list_of(stages));
  if (!subject.data)
    return model + " With data, the report also shows scores, reconstructions, activity and a map.";
  const std::string file = std::filesystem::path(subject.data->table.source()).filename();
  return markup("{} Shown on {} of {}.", model, count_of(subject.data->rows(), "row"),
                name_of(file));
}

Html all_curves(const Model& model) {
  std::vector<std::string> layers;
  for (const Vertex& vertex : model.graph().vertices()) layers.push_back(vertex.name);
  Html charts;
  for (const Stage stage : all_stages) charts += curves(model.tensors(stage), stage, layers);
  return charts;
}

void add_model_headlines(const Subject& subject, std::vector<Headline>& headlines) {
  if (const std::optional<CrossValidation> folds = cross_validation(subject.model)) {
    const auto mean = [&](const std::vector<double>& scores) {
      const double value = detail::mean_of(scores);
      return folds->metric == "accuracy" ? percent(value) : shown(value);
    };
    headlines.push_back({fmt::format("{} over {} folds", folds->metric, folds->scores.size()),
                         mean(folds->scores),
                         mean(folds->without_pretraining) + " without pretraining"});
  }
  const Graph& graph = subject.graph();
  Index inputs = 0, columns = 0;
  for (const Index input : graph.inputs()) {
    if (graph[input].is_target()) continue;
    inputs += graph[input].units.width;
    columns += graph.schema().input_coding().codings[*graph[input].block].sources.size();
  }
  headlines.push_back({"inputs", grouped(inputs), "from " + count_of(columns, "column")});
  headlines.push_back({"weights", grouped(subject.weights),
                       "into " + count_of(graph.size() - std::ssize(graph.inputs()), "layer")});
}

}  // namespace

Page model_page(const Subject& subject, Observer& observer) {
  Page page{subject.options.title.empty() ? kind_of(subject.model) : subject.options.title,
            subtitle_of(subject)};
  page.sections = {network_section(subject), learning_section(all_curves(subject.model)),
                   scores_section(subject, page.headlines)};
  add_model_headlines(subject, page.headlines);
  for (const auto section :
       {map_section, filters_section, reconstructions_section, samples_section, activity_section}) {
    observer.stop_if_requested();
    page.sections.push_back(section(subject));
  }
  page.sections.push_back(
      settings_section(subject.graph().description(), subject.graph().pinned_description()));
  return page;
}

}  // namespace dbn::page
