#include <dbn/generation.hpp>

#include <fmt/format.h>

#include <cmath>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/detail/stacked_data.hpp>
#include <dbn/detail/trainer.hpp>
#include <dbn/layers/rbm/sampler.hpp>

namespace dbn {
namespace {

using Clamps = std::map<Index, Clamp>;

constexpr Index chains_at_once = 512;

// Known columns are put to the lowest RBM that covers every input, where clamping is exact.
std::vector<Index> tree_for(const Stack& stack, bool columns_known, std::string_view purpose) {
  const Graph& graph = stack.graph();
  const auto is_input = [&](Index vertex) { return graph[vertex].block.has_value(); };
  const Index inputs = std::ranges::count_if(row_range(0, graph.size()), is_input);
  for (const Index vertex : graph.hidden()) {
    const bool covers = std::ranges::count_if(graph.ancestry({&vertex, 1}), is_input) == inputs;
    if (covers && columns_known) return stack.tree_below(vertex, purpose);
  }
  return stack.tree_below(graph.hidden().back(), purpose);
}

Clamps clamps_of(const detail::StackedData& data, std::span<const Index> rows) {
  Clamps clamps;
  for (auto& [vertex, values] : data.stack.inputs(data.rows, rows)) {
    clamps[vertex] = {std::move(values), known_cells(data.stack.graph()[vertex], data.rows, rows)};
  }
  return clamps;
}

void note_if_approximate(const Sampler& sampler, const Model& model) {
  if (sampler.exact()) return;
  model.runtime().observer->note(
      "known cells lie below the top layer, so this is an approximation");
}

void check_settled(const Stack::Values& values) {
  for (const auto& [vertex, tensor] : values) {
    if (std::ranges::all_of(tensor.values, [](float x) { return std::abs(x) < 1e6F; })) continue;
    throw Error(
        "the chains ran away: with unbounded units on both sides an RBM may have no "
        "distribution to sample; use bernoulli hidden units");
  }
}

// One row of the training table's columns, empty but for what is given.
Data given_row(const Schema& schema, std::map<std::string, std::string> given) {
  given.erase(detail::label_column(schema.target()));
  std::vector<std::string> inputs;
  for (Index block = 0; block < std::ssize(schema.blocks()); ++block) {
    for (std::string& name : schema.column_names(block)) inputs.push_back(std::move(name));
  }
  for (const auto& [name, text] : given) {
    if (std::ranges::count(inputs, name) > 0) continue;
    throw InputError(
        fmt::format("the model has no input {}; {}", quote(name), suggest(name, inputs)));
  }
  std::vector<std::string> names = schema.table_columns(), cells(names.size());
  for (std::size_t c = 0; c < names.size(); ++c) {
    if (given.contains(names[c])) cells[c] = given[names[c]];
  }
  return {Table::from_cells(std::move(names), {cells})};
}

void give_class(const Graph& graph, const SampleOptions& options, Clamps& clamps) {
  const Target& target = graph.schema().target();
  const auto given = options.given.find(detail::label_column(target));
  if (given == options.given.end()) return;
  const auto label = std::ranges::find_if(
      clamps, [&](const auto& entry) { return graph[entry.first].is_target(); });
  if (label == clamps.end())
    throw InputError("to sample a class, an rbm must have a layer of type 'target' as a parent");
  const Index chosen = std::ranges::find(target.classes, given->second) - target.classes.begin();
  if (chosen == std::ssize(target.classes)) {
    throw InputError(fmt::format("there is no class {}; {}", quote(given->second),
                                 suggest(given->second, target.classes)));
  }
  Clamp& clamp = label->second;
  clamp.known = Tensor(clamp.values.rows, clamp.values.columns, 1);
  clamp.values = Tensor(clamp.values.rows, clamp.values.columns);
  for (Index r = 0; r < clamp.values.rows; ++r) clamp.values(r, chosen) = 1;
}

void give_length(const Graph& graph, Index length, Clamps& clamps) {
  for (auto& [vertex, clamp] : clamps) {
    if (!graph[vertex].units.type.counts()) continue;
    if (std::ranges::max(clamp.known.values) > 0)
      throw InputError("single counts cannot be given, only their total");
    std::ranges::fill(clamp.values.values, static_cast<float>(length) / clamp.values.columns);
  }
}

// A cell that the model cannot read would otherwise be sampled like any other.
void check_given_cells_are_read(const Model& model, const Data& row) {
  struct Refuser : Observer {
    void warn(std::string_view text) override {
      if (text.find("sparse") == std::string_view::npos) throw InputError(std::string(text));
    }
  } refuser;
  const EncodedRows checked(model.graph().schema(), {&row, 1}, refuser);
}

// A known number may be spelled with a decimal comma, which would not match the filled ones.
std::string cell_text(const Table& table, Index row, Index column) {
  const std::string text = table.text(row, column);
  const double number = table.number(row, column);
  return std::isfinite(number) && text.find(',') != std::string::npos ? fmt::format("{}", number)
                                                                      : text;
}

// `filled` has an entry for each of `rows`.
DecodedColumn completed(const Table& table, Index column, std::span<const Index> rows,
                        const DecodedColumn* filled) {
  const auto* numbers = std::get_if<std::vector<double>>(filled);
  std::vector<double> values;
  std::vector<std::string> texts;
  const bool as_numbers =
      table.layout() != Table::Layout::cells && (filled == nullptr || numbers != nullptr);
  for (Index row = 0; row < table.rows(); ++row) {
    as_numbers ? values.push_back(table.number(row, column))
               : texts.push_back(cell_text(table, row, column));
  }
  for (std::size_t i = 0; i < rows.size() && filled != nullptr; ++i) {
    if (!table.missing(rows[i], column)) continue;
    if (as_numbers) {
      values[rows[i]] = (*numbers)[i];
    } else {
      texts[rows[i]] =
          numbers != nullptr ? fmt::format("{:.10g}", (*numbers)[i]) : std::get<1>(*filled)[i];
    }
  }
  return as_numbers ? DecodedColumn(std::move(values)) : DecodedColumn(std::move(texts));
}

// The inputs' means over the steps of clamped chains.
Stack::Values chain_means(Sampler& sampler, const Clamps& clamps, Index steps, RandomKey key) {
  Stack::Values means;
  for (const auto& [vertex, clamp] : clamps)
    means[vertex] = Tensor(clamp.values.rows, clamp.values.columns);
  const Index burn_in = steps / 5;
  for (Index step = 0; step < burn_in; ++step) sampler.step(key / step);
  for (Index step = burn_in; step < steps; ++step) {
    sampler.step(key / step, [&](Index input, const Drawn& drawn) {
      const Tile& tile = drawn.mean;
      for (Index r = 0; r < tile.rows; ++r) {
        float* sums = &means.at(input)(tile.first_row + r, tile.first_column);
        for (Index c = 0; c < tile.columns; ++c) sums[c] += tile.row(r)[c] / (steps - burn_in);
      }
    });
  }
  return means;
}

}  // namespace

Columns sample(const Model& model, const SampleOptions& options) {
  if (std::min(options.rows, options.steps) < 1)
    throw InputError("rows and steps must be 1 or more");
  const Graph& graph = model.graph();
  const Data row = given_row(graph.schema(), options.given);
  check_given_cells_are_read(model, row);
  Stack::Values samples;
  with_threads(model.runtime().threads, [&] {
    const detail::StackedData data(
        model, row, detail::training_precision(graph.description().settings()), Observer::silent());
    const bool has_class = options.given.contains(detail::label_column(graph.schema().target()));
    const std::vector<Index> tree =
        tree_for(data.stack, options.given.size() > (has_class ? 1 : 0), "sampling");
    for (Index first = 0; first < options.rows; first += chains_at_once) {
      Clamps clamps =
          clamps_of(data, std::vector<Index>(std::min(chains_at_once, options.rows - first)));
      give_class(graph, options, clamps);
      give_length(graph, options.length, clamps);
      Sampler sampler(data.stack, tree, clamps);
      if (first == 0) note_if_approximate(sampler, model);
      const RandomKey key = RandomKey(options.seed) / "sample" / first;
      for (Index step = 1; step < options.steps; ++step) {
        sampler.temper(2.0F * step / options.steps);
        sampler.step(key / step);
      }
      sampler.temper(1);
      sampler.step(key, [&](Index input, const Drawn& drawn) {
        const Tile& shown = options.means && !graph[input].is_target() ? drawn.mean : drawn.state;
        clamps.at(input).apply(shown);
        write_block(shown, clamps.at(input).values);
      });
      for (const auto& [input, clamp] : clamps) detail::append_rows(samples[input], clamp.values);
    }
  });
  check_settled(samples);
  return detail::decode_inputs(graph, samples);
}

Columns impute(const Model& model, const Data& data, const ImputeOptions& options) {
  if (options.steps < 1) throw InputError("steps must be 1 or more");
  const Graph& graph = model.graph();
  std::vector<Index> partial;
  Stack::Values means;
  with_threads(model.runtime().threads, [&] {
    const detail::StackedData stacked(model, data);
    const std::vector<Index> tree = tree_for(stacked.stack, true, "imputation");
    partial = detail::partial_rows(graph, stacked.rows);
    for (Index first = 0; first < std::ssize(partial); first += chains_at_once) {
      const Clamps clamps = clamps_of(
          stacked,
          std::span(partial).subspan(first, std::min(chains_at_once, std::ssize(partial) - first)));
      for (const auto& [input, clamp] : clamps) {
        if (!graph[input].units.type.counts() || std::ranges::min(clamp.known.values) > 0) continue;
        throw InputError("counts cannot be imputed: the model needs their total");
      }
      Sampler sampler(stacked.stack, tree, clamps);
      if (first == 0) note_if_approximate(sampler, model);
      for (const auto& [input, more] : chain_means(sampler, clamps, options.steps,
                                                   RandomKey(options.seed) / "impute" / first)) {
        if (!graph[input].is_target()) detail::append_rows(means[input], more);
      }
    }
  });
  check_settled(means);

  Columns filled = detail::decode_inputs(graph, means);
  for (const ConstantColumn& constant : graph.schema().constant_columns()) {
    filled.names.push_back(constant.name);
    filled.values.emplace_back(std::vector(data.rows(), constant.text));
  }
  const std::size_t inferred = filled.names.size() - graph.schema().constant_columns().size();
  const std::vector<Index> places = graph.schema().locate(filled.names, data),
                           all = row_range(0, data.rows());
  Columns result{data.table.names()};
  for (Index column = 0; column < data.table.columns(); ++column) {
    const std::size_t at = std::ranges::find(places, column) - places.begin();
    result.values.push_back(completed(data.table, column, at < inferred ? partial : all,
                                      at < places.size() ? &filled.values[at] : nullptr));
  }
  return result;
}

}  // namespace dbn
