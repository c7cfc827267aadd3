#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace dbn::cli {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json to_json(const Evaluation& evaluation) {
  Json json{{"rows", evaluation.rows}};
  for (const auto& [name, score] : evaluation.scores()) json[name] = score.value;
  for (const auto& [name, score] : evaluation.scores()) json["baseline"][name] = score.baseline;
  for (const ClassScore& one : evaluation.classes) {
    json["classes"].push_back({{"label", one.label},
                               {"rows", one.rows},
                               {"precision", or_null(one.precision)},
                               {"recall", or_null(one.recall)}});
  }
  if (!evaluation.confusion.empty()) json["confusion"] = evaluation.confusion;
  for (const TargetScore& one : evaluation.targets) {
    json["targets"].push_back({{"name", one.name}, {"rmse", one.rmse.value}, {"r2", one.r2.value}});
  }
  return json;
}

Json to_json(const Likelihood& likelihood) {
  Json json{{"rows", likelihood.rows},
            {"method", likelihood.method},
            {"log_likelihood", likelihood.log_likelihood}};
  if (likelihood.log_z) json["log_z"] = *likelihood.log_z;
  if (likelihood.error) json["standard_error"] = *likelihood.error;
  if (likelihood.reverse) json["reverse_log_likelihood"] = *likelihood.reverse;
  if (likelihood.perplexity) json["perplexity"] = *likelihood.perplexity;
  json["baseline"]["log_likelihood"] = likelihood.baseline;
  if (likelihood.perplexity) json["baseline"]["perplexity"] = *likelihood.baseline_perplexity;
  json["caveats"] = likelihood.caveats;
  return json;
}

void write_scores(const Arguments& arguments, const Json& json, const std::string& text) {
  write_text(arguments, wants_json(arguments)
                            ? json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"
                            : text);
}

template <class Result>
void write_scores(const Arguments& arguments, const Result& result) {
  write_scores(arguments, to_json(result), summarise(result));
}

}  // namespace

void run_evaluate(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.likelihood && arguments.pseudo_likelihood) {
    throw InputError("ask for one likelihood at a time");
  }
  const bool generative = arguments.likelihood || arguments.pseudo_likelihood;
  const AnyModel any =
      generative ? Model::load(arguments.model, runtime) : load_any(arguments.model, runtime);
  if (const auto* recommender = std::get_if<Recommender>(&any)) {
    return write_scores(arguments, recommender->evaluate(read_ratings(arguments, runtime)));
  }
  const auto& model = std::get<Model>(any);
  const Data data = read_data(arguments, model);
  if (arguments.likelihood) {
    LikelihoodOptions options = arguments.measuring;
    options.seed = arguments.seed.value_or(options.seed);
    return write_scores(arguments, likelihood(model, data, options));
  }
  if (arguments.pseudo_likelihood) {
    const double value = pseudo_likelihood(model, data);
    return write_scores(arguments, {{"rows", data.rows()}, {"pseudo_likelihood", value}},
                        fmt::format("pseudo_likelihood  {:.4f}\n", value));
  }
  write_scores(arguments, evaluate(model, with_named_target(arguments, model, data)));
}

}  // namespace dbn::cli
