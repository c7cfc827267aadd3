#include <dbn/detail/report/subject.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/graph/net.hpp>
#include <dbn/layers/boltzmann/boltzmann_layer.hpp>

namespace dbn::page {
namespace {

Groups by_target(const Model& model, const Data& data) {
  const Target& target = model.graph().schema().target();
  const EncodedTargets truth = encode_targets(model.graph().schema(), data);
  if (target.classes.empty()) {
    std::vector<double> values;
    for (Index r = 0; r < data.rows(); ++r) {
      values.push_back(target.decode(0, truth.values(r, 0)));
    }
    return Groups::of_values(values, target.columns.empty() ? "target" : quote(target.columns[0]));
  }
  std::vector<std::string> classes = target.classes, labels;
  std::ranges::copy(truth.unseen_classes, std::back_inserter(classes));
  for (const Index label : truth.classes) labels.push_back(label < 0 ? "" : classes[label]);
  return Groups::of_labels(labels, "class");
}

// Many different numbers are values, and anything else is a class.
Groups by_column(const Table& table, Index column) {
  constexpr std::size_t most_classes = 20;
  std::vector<std::string> labels;
  std::vector<double> values;
  for (Index r = 0; r < table.rows(); ++r) {
    labels.push_back(table.missing(r, column) ? "" : table.text(r, column));
    values.push_back(table.number(r, column));
  }
  const bool many = std::set(labels.begin(), labels.end()).size() > most_classes;
  const std::string by = table.has_header() ? quote(table.name(column)) : "label";
  return many && table.text_count(column) == 0 ? Groups::of_values(values, by)
                                               : Groups::of_labels(labels, by);
}

// Those between the layers, and those that a Boltzmann machine has among its inputs or its hidden
// units.
Index count_weights(const Graph& graph, const std::vector<Coupling>& couplings) {
  Index count = 0;
  for (const Vertex& vertex : graph.vertices()) {
    for (const Index parent : vertex.parents)
      count += vertex.units.width * graph[parent].units.width;
  }
  for (const Coupling& coupling : couplings) {
    const Index from = graph[coupling.from].units.width, to = graph[coupling.to].units.width;
    count += coupling.from == coupling.to ? from * (from - 1) / 2
             : graph[coupling.to].block   ? from * to
                                          : 0;
  }
  return count;
}

}  // namespace

std::vector<Index> some_rows(Index count, Index most, RandomKey key) {
  std::vector<Index> rows = spread_rows(count, most);
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const Index stretch = (i + 1 < std::ssize(rows) ? rows[i + 1] : count) - rows[i];
    rows[i] += static_cast<Index>((key / i).bits() % stretch);
  }
  return rows;
}

std::string rows_among(Index some, Index all) {
  return (some < all ? grouped(some) + " of the " : "") + count_of(all, "row");
}

Subject::Subject(const Model& original, const std::optional<Data>& all, const ReportOptions& chosen)
    : model(original, unobserved(original.runtime())),
      data(all),
      options(chosen),
      key(RandomKey(chosen.seed) / "report"),
      couplings(boltzmann_layer_of(graph()) != nullptr ? couplings_of(graph())
                                                       : std::vector<Coupling>()),
      weights(count_weights(graph(), couplings)) {
  if (!data) return;
  data->require_rows();
  const EncodedRows checked(graph().schema(), {&*data, 1}, *original.runtime().observer);
}

Data Subject::rows(Index most) const {
  constexpr Index most_products = 200'000'000'000, most_values = 200'000'000;
  const Index affordable = std::min(most_products / (weights + 1), most_values / graph().width());
  return data->select(
      some_rows(data->rows(), std::min(most, std::max<Index>(affordable, 50)), key));
}

bool Subject::can_score(const Data& some) const {
  const Schema& schema = graph().schema();
  return model.can_predict() && has_targets(schema, some) &&
         !encode_targets(schema, some).labelled.empty();
}

Groups Subject::groups(const Data& some) const {
  if (can_score(some)) return by_target(model, some);
  if (model.can_predict()) {
    const Predictions predictions = model.predict(some);
    return predictions.values.empty() ? Groups::of_labels(predictions.labels, "predicted class")
                                      : Groups::of_values(predictions.values[0], "prediction");
  }
  if (some.labels) return by_column(*some.labels, 0);
  for (const std::string& name : graph().schema().target().columns) {
    if (const std::optional<Index> column = some.table.find(name))
      return by_column(some.table, *column);
  }
  return Groups::one(some.rows());
}

}  // namespace dbn::page
