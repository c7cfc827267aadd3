#include <dbn/summary.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/words.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/spec/yaml.hpp>

namespace dbn {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t widest_confusion = 30;  // classes
constexpr Index names_in_a_summary = 300;

Index letters_in(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

// Columns are flush left, and flush right from `first_right` on.
std::string align(const std::vector<Row>& rows, std::size_t first_right) {
  std::vector<Index> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c)
      widths[c] = std::max(widths[c], letters_in(row[c]));
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      const std::string gap(widths[c] - letters_in(row[c]), ' ');
      text += c < first_right ? row[c] + gap + "  " : gap + row[c] + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string figure(std::optional<double> value) {
  if (!value) return "-";
  const bool plain = *value == 0 || (std::abs(*value) >= 0.001 && std::abs(*value) < 1e9);
  return plain ? fmt::format("{:.4f}", *value) : fmt::format("{:.3e}", *value);
}

std::string history(const Tensors& stage, const Vertex& vertex) {
  const auto loss = stage.find(vertex.prefix() + "curve/loss");
  if (loss == stage.end() || loss->second.values.empty()) return "";
  return fmt::format("{}, loss {:.4g} to {:.4g}", count_of(loss->second.columns, "epoch"),
                     loss->second.values.front(), loss->second.values.back());
}

std::string layer_table(const Model& model) {
  const Graph& graph = model.graph();
  std::vector<Row> rows{{"layer", "units", "from", "weights", "training"}};
  for (const Vertex& vertex : graph.vertices()) {
    Row parents;
    Index inputs = 0;
    for (const Index parent : vertex.parents) {
      parents.push_back(graph[parent].name);
      inputs += graph[parent].units.width;
    }
    Row phases;
    for (const Stage stage : all_stages) {
      const std::string phase = history(model.tensors(stage), vertex);
      const bool joint = stage == Stage::up_down || stage == Stage::dbm;
      if (!phase.empty())
        phases.push_back(joint ? "then " + stage_name(stage) + " of all: " + phase : phase);
    }
    rows.push_back({vertex.name, fmt::format("{} {}", vertex.units.width, vertex.units.type.name()),
                    list_of(parents),
                    vertex.block ? "" : std::to_string(inputs * vertex.units.width),
                    list_of(phases)});
  }
  return align(rows, rows.front().size());
}

std::string class_tables(const Evaluation& evaluation) {
  std::vector<Row> scores{{"class", "rows", "precision", "recall"}},
      confusion{{"true \\ predicted"}};
  for (std::size_t c = 0; c < evaluation.classes.size(); ++c) {
    const ClassScore& one = evaluation.classes[c];
    const std::string label = printable(one.label);
    scores.push_back({label, std::to_string(one.rows), figure(one.precision), figure(one.recall)});
    if (evaluation.classes.size() > widest_confusion) continue;
    if (c < evaluation.confusion[c].size()) confusion.front().push_back(label);
    Row& row = confusion.emplace_back(Row{label});
    for (const Index count : evaluation.confusion[c]) row.push_back(std::to_string(count));
  }
  return "\n" + align(scores, 1) + (confusion.size() > 1 ? "\n" + align(confusion, 1) : "");
}

Row mean_and_spread(std::string name, const std::vector<double>& values) {
  const double mean = detail::mean_of(values);
  double squares = 0;
  for (const double value : values) squares += std::pow(value - mean, 2);
  return {std::move(name), figure(mean), figure(std::sqrt(squares / (values.size() - 1)))};
}

}  // namespace

std::string summarise(const Model& model) {
  const Schema& schema = model.graph().schema();
  std::string text = layer_table(model) + "\n";
  text += "stages: pretrained";
  for (const Stage stage : all_stages) {
    if (stage != Stage::pretrained && model.has(stage)) text += ", " + stage_name(stage);
  }
  text += "\n";
  for (Index block = 0; block < std::ssize(schema.blocks()); ++block) {
    text += schema.describe(block, names_in_a_summary) + "\n";
  }
  for (const auto& [title, names] :
       {std::pair("IDs", schema.id_columns()), std::pair("target", schema.target().columns),
        std::pair("classes", schema.target().classes)}) {
    if (!names.empty())
      text += fmt::format("{}: {}\n", title, list_quoted(names, names_in_a_summary));
  }
  if (const auto scores = cross_validation(model)) text += "\n" + summarise(*scores);

  const Graph& graph = model.graph();
  return text + "\n" + to_yaml(effective_settings(graph.description(), graph.pinned_description()));
}

Node effective_settings(const Description& description, const Node& pinned) {
  Settings settings = description.settings();
  settings.layers = *pinned.find("layers");
  return write_options([&](Options& options) { settings.declare(options); });
}

std::string summarise(const Evaluation& evaluation) {
  std::vector<Row> rows{{count_of(evaluation.rows, "row"), "model", "baseline"}};
  const auto add = [&](const std::string& name, const std::optional<Score>& score) {
    if (score) rows.push_back({name, figure(score->value), figure(score->baseline)});
  };
  for (const auto& [name, score] : evaluation.scores()) add(name, score);
  for (const TargetScore& target : evaluation.targets) {
    if (evaluation.targets.size() == 1) break;
    add("rmse of " + quote(target.name), target.rmse);
    add("r2 of " + quote(target.name), target.r2);
  }
  return align(rows, 1) + (evaluation.classes.empty() ? "" : class_tables(evaluation));
}

std::string summarise(const Likelihood& likelihood) {
  std::vector<Row> rows{
      {count_of(likelihood.rows, "row") + ", " + likelihood.method, "model", "baseline"},
      {"log_likelihood", figure(likelihood.log_likelihood), figure(likelihood.baseline)}};
  if (likelihood.perplexity)
    rows.push_back(
        {"perplexity", figure(likelihood.perplexity), figure(likelihood.baseline_perplexity)});
  if (likelihood.reverse) rows.push_back({"reverse AIS", figure(likelihood.reverse), ""});
  if (likelihood.log_z) rows.push_back({"log_z", figure(likelihood.log_z), ""});
  if (likelihood.error) rows.push_back({"standard error", figure(likelihood.error), ""});
  std::string text = align(rows, 1);
  for (const std::string& caveat : likelihood.caveats) text += "note: " + caveat + "\n";
  return text;
}

std::string summarise(const CrossValidation& scores) {
  const std::string title = fmt::format("{} over {} folds", scores.metric, scores.scores.size());
  return align({{title, "mean", "deviation"},
                mean_and_spread("with pretraining", scores.scores),
                mean_and_spread("without pretraining", scores.without_pretraining),
                mean_and_spread("baseline", scores.baselines)},
               1);
}

}  // namespace dbn
