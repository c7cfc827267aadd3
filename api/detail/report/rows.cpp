#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <dbn/base/words.hpp>
#include <dbn/detail/report/images.hpp>
#include <dbn/detail/report/sections.hpp>
#include <dbn/detail/statistics.hpp>
#include <dbn/generation.hpp>
#include <dbn/graph/net.hpp>
#include <dbn/reconstruction.hpp>

namespace dbn::page {
namespace {

/// Rows that the model made, and the data's rows that they were made from, if there are any.
struct MadeRows {
  Columns made;
  std::optional<Data> originals;
  std::vector<std::string> captions;  ///< one for each row, or none

  Html caption(Index row) const { return captions.empty() ? Html() : name_of(captions[row]); }
  Index size() const {
    return std::visit([](const auto& cells) { return std::ssize(cells); }, made.values.front());
  }
};

Tensor original_numbers(const Schema& schema, const Data& data,
                        const std::vector<std::string>& names) {
  const std::vector<Index> places = schema.locate(names, data);
  Tensor numbers(data.rows(), std::ssize(names));
  for (Index r = 0; r < numbers.rows; ++r) {
    for (Index c = 0; c < numbers.columns; ++c) {
      if (places[c] >= 0) numbers(r, c) = data.table.number(r, places[c]);
    }
  }
  return numbers;
}

// The made rows, and below them the originals.
Tensor block_numbers(const Schema& schema, Index block, const MadeRows& rows) {
  const std::vector<std::string> names = schema.column_names(block);
  Tensor numbers = detail::numbers_of(rows.made, names);
  if (rows.originals) append_rows(numbers, original_numbers(schema, *rows.originals, names));
  return numbers;
}

Html as_images(const Schema& schema, const detail::Picture& picture, const MadeRows& rows) {
  const Tensor pixels = block_numbers(schema, picture.block, rows);
  const std::vector<std::uint8_t> greys = detail::greys_of(pixels.values);
  const auto image = [&](Index r, const char* description) {
    return grey_image(std::span(greys).subspan(r * pixels.columns, pixels.columns), picture.width,
                      description);
  };
  Html images;
  for (Index r = 0; r < images_within_limit(picture, rows.size()); ++r) {
    images +=
        markup("<span>{}{}</span>",
               rows.originals ? image(rows.size() + r, "a row") + image(r, "its reconstruction")
                              : image(r, "a sample"),
               rows.captions.empty() ? Html() : name_of(shortened(rows.captions[r], 8)));
  }
  return image_grid(images);
}

Html as_words(const Subject& subject, Index block, const MadeRows& rows) {
  constexpr Index most_rows = 6, most_words = 8;
  const Schema& schema = subject.graph().schema();
  const Tensor counts = block_numbers(schema, block, rows);
  const bool renamed =
      schema.blocks().size() == 1 && std::ssize(subject.options.names) >= counts.columns;
  const std::vector<std::string> names =
      renamed ? subject.options.names : schema.column_names(block);
  const auto words = [&](Index r) {
    std::vector<float> sizes;
    for (const float count : counts.row(r)) sizes.push_back(std::fmax(std::abs(count), 0));
    const std::vector<Index> top = detail::highest(sizes, most_words);
    Html chips;
    for (const Index at : top) {
      if (sizes[at] > 0)
        chips += chip(names[at], sizes[at] / sizes[top[0]], r < rows.size() ? "up" : "down");
    }
    return markup("<div class='chips'>{}</div>", chips);
  };
  std::vector<std::vector<Html>> table(1);
  if (rows.originals) table[0] = {"", "the row", "its reconstruction"};
  for (const Index r : spread_rows(rows.size(), most_rows)) {
    table.push_back({rows.caption(r), words(r)});
    if (rows.originals) table.back().insert(table.back().begin() + 1, words(rows.size() + r));
  }
  return table_of(table);
}

// A number gets as many decimals as show three or four digits of the largest in its column.
Html made_cell(const DecodedColumn& column, Index row) {
  const auto* numbers = std::get_if<0>(&column);
  if (numbers == nullptr) return name_of(std::get<1>(column)[row]);
  double largest = 1e-300;
  for (const double number : *numbers) largest = std::fmax(largest, std::abs(number));
  const double step = std::min(std::pow(10, std::round(std::log10(largest)) - 3), 1.0);
  return shown(std::round((*numbers)[row] / step) * step);
}

Html original_cell(const Table& table, Index row, Index column) {
  if (column < 0 || table.missing(row, column)) return "–";
  const double number = table.number(row, column);
  return std::isnan(number) ? name_of(table.text(row, column)) : Html(shown(number));
}

// The columns run down, since they have names and may be many.
Html as_table(const Schema& schema, const std::vector<std::string>& all, const MadeRows& rows) {
  constexpr Index most_columns = 14;
  const std::vector<Index> chosen = spread_rows(rows.size(), rows.originals ? 5 : 8);
  std::vector<std::string> names;
  for (const Index c : spread_rows(std::ssize(all), most_columns)) names.push_back(all[c]);
  const std::vector<Index> places =
      rows.originals ? schema.locate(names, *rows.originals) : std::vector<Index>();
  std::vector<std::vector<Html>> table{{""}};
  for (const Index r : chosen) table[0].push_back(rows.caption(r));
  for (std::size_t c = 0; c < names.size(); ++c) {
    const auto& made =
        rows.made.values.at(std::ranges::find(rows.made.names, names[c]) - rows.made.names.begin());
    std::vector<Html>& line = table.emplace_back(1, name_of(names[c]));
    for (const Index r : chosen) {
      line.push_back(rows.originals ? markup("<small>{} →</small> {}",
                                             original_cell(rows.originals->table, r, places[c]),
                                             made_cell(made, r))
                                    : made_cell(made, r));
    }
  }
  if (rows.captions.empty()) table[0].clear();
  const std::string which =
      names.size() < all.size()
          ? fmt::format("{} of {}", names.size(), count_of(std::ssize(all), "column"))
          : "Columns";
  return panel(which,
               rows.originals ? "each cell → its reconstruction" : "one sample beside the other",
               table_of(table));
}

// Each input in the form that suits it.
Html show_rows(const Subject& subject, const MadeRows& rows) {
  const Graph& graph = subject.graph();
  Html body;
  std::vector<std::string> columns;
  std::size_t count = 0;
  for (const Index vertex : graph.inputs()) {
    const Vertex& input = graph[vertex];
    if (input.is_target()) continue;
    const auto picture = image_shape(graph, input);
    if (!picture && !graph.sparse(vertex) && !input.units.type.counts()) {
      std::ranges::move(graph.schema().column_names(*input.block), std::back_inserter(columns));
    } else if (++count <= most_inputs_shown) {
      body += panels(picture ? panel(name_of(input.name),
                                     rows.originals ? "each row above its reconstruction" : "",
                                     as_images(graph.schema(), *picture, rows))
                             : panel(name_of(input.name), "the largest entries of each row",
                                     as_words(subject, *input.block, rows)));
    }
  }
  return columns.empty() ? body : body + panels(as_table(graph.schema(), columns, rows));
}

Html if_narrow(const Graph& graph, FunctionRef<Html()> show) {
  constexpr Index widest = 1'000'000;
  return graph.width() <= widest
             ? unless_refused(show)
             : remark("Not shown for a model of over " + count_of(widest, "unit") + ".");
}

void append_columns(Columns& all, const Columns& more) {
  if (all.names.empty()) {
    all = more;
    return;
  }
  for (std::size_t c = 0; c < all.values.size(); ++c) {
    std::visit(
        [&]<class Cells>(Cells& cells) {
          std::ranges::copy(std::get<Cells>(more.values[c]), std::back_inserter(cells));
        },
        all.values[c]);
  }
}

}  // namespace

Section reconstructions_section(const Subject& subject) {
  if (!subject.data) return {};
  const Data data = subject.rows(18);
  return {"Reconstructions", "Rows of the data after a pass up to the top layer and back down.",
          if_narrow(subject.graph(),
                    [&] { return show_rows(subject, {reconstruct(subject.model, data), data}); })};
}

Section samples_section(const Subject& subject) {
  constexpr Index rows = 36, most_products = 30'000'000'000;
  const Graph& graph = subject.graph();
  SampleOptions options{
      .rows = rows,
      .steps = std::clamp<Index>(most_products / (rows * (subject.weights + 50 * graph.width())),
                                 20, 1000),
      .means = std::ranges::any_of(
          graph.vertices(),
          [&](const Vertex& input) { return image_shape(graph, input).has_value(); }),
      .seed = subject.options.seed};
  const bool by_class = graph.target_reader().has_value();
  const auto draw = [&] {
    if (!by_class) return show_rows(subject, {sample(subject.model, options)});
    const std::vector<std::string>& classes = subject.model.classes();
    const Index count = std::min<Index>(std::ssize(classes), 12);
    MadeRows all;
    options.rows = rows / count;
    for (Index c = 0; c < count; ++c, ++options.seed) {
      options.given[subject.model.label_column()] = classes[c];
      append_columns(all.made, sample(subject.model, options));
      all.captions.insert(all.captions.end(), options.rows, classes[c]);
    }
    return show_rows(subject, all);
  };
  return {"Samples",
          fmt::format("New rows from the model as {}{}, each after {} of a chain of its own.",
                      stage_words(subject.model.generative_stage()),
                      by_class ? ", for a given class" : "", count_of(options.steps, "Gibbs step")),
          if_narrow(graph, draw)};
}

}  // namespace dbn::page
