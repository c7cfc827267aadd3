#include <dbn/detail/modelled_data.hpp>

#include <algorithm>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/sharing.hpp>
#include <dbn/layers/boltzmann/boltzmann_layer.hpp>
#include <dbn/layers/boltzmann/machine_density.hpp>
#include <dbn/layers/rbm/stack.hpp>

namespace dbn::detail {

bool is_machine(const Model& model, Stage stage) {
  return stage == Stage::dbm || boltzmann_layer_of(model.graph()) != nullptr;
}

ModelledData::ModelledData(const Model& model, EncodedRows encoded, Stage stage,
                           Precision precision)
    : graph(model.graph()), observer(*model.runtime().observer), rows(std::move(encoded)) {
  if (graph.hidden().empty()) throw InputError("the model has no rbm layer");
  precision = native_or_f32(precision);
  if (is_machine(model, stage)) {
    density = std::make_unique<MachineDensity>(graph, model.tensors(stage), floating(precision));
  } else {
    density = std::make_unique<Stack>(graph, model.tensors(stage), precision);
  }
}

ModelledData::ModelledData(const Model& model, const Data& data)
    : ModelledData(model, {model.graph().schema(), {&data, 1}, *model.runtime().observer},
                   model.generative_stage()) {}

void ModelledData::for_each_chunk(std::span<const Index> some, Visit visit) const {
  dbn::for_each_chunk(std::ssize(some), 4 * graph.width(), [&](std::span<const Index> places) {
    observer.stop_if_requested();
    const auto chunk = some.subspan(places.front(), places.size());
    Values values = input_values(graph, rows, chunk);
    visit(chunk, values);
  });
}

Clamps ModelledData::clamps(std::span<const Index> some) const {
  Clamps found;
  for (auto& [vertex, values] : input_values(graph, rows, some)) {
    found[vertex] = {std::move(values), known_cells(graph[vertex], rows, some)};
  }
  return found;
}

std::vector<Index> ModelledData::partial_rows() const {
  std::vector<char> partial(rows.rows());
  for (const Index vertex : graph.inputs()) {
    const Vertex& input = graph[vertex];
    if (input.is_target() || graph.sparse(vertex)) continue;
    dbn::for_each_chunk(rows.rows(), input.units.width, [&](std::span<const Index> chunk) {
      const Tensor known = known_cells(input, rows, chunk);
      for (Index r = 0; r < known.rows; ++r) {
        if (std::ranges::min(known.row(r)) == 0) partial[chunk[r]] = 1;
      }
    });
  }
  std::vector<Index> found = row_range(0, rows.rows());
  std::erase_if(found, [&](Index row) { return partial[row] == 0; });
  return found;
}

std::optional<std::string> ModelledData::partial_rows_caveat() const {
  const Index count = std::ssize(partial_rows());
  if (count == 0) return std::nullopt;
  return "missing cells count as their training mean, so this is an approximation for " +
         count_of(count, "row");
}

Tensor label_probabilities(const Model& model, const Data& data) {
  Tensor probabilities(0, std::ssize(model.classes()));
  with_threads(model.runtime().threads, [&] {
    const ModelledData modelled(model, data);
    const auto compute = [&](std::span<const Index> some, Tensor& found) {
      modelled.for_each_chunk(some, [&](std::span<const Index> /*rows*/, Values& values) {
        append_rows(found, modelled.density->label_probabilities(std::move(values)));
      });
    };
    compute_together(*model.runtime().team, row_range(0, data.rows()), probabilities.columns,
                     compute, probabilities);
  });
  return probabilities;
}

}  // namespace dbn::detail
