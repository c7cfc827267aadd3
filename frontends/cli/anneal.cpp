#include <fmt/format.h>

#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace dbn::cli {

void run_anneal(const Arguments& arguments, const Runtime& runtime) {
  const Problem problem =
      read_problem(arguments.data, arguments.format, arguments.reading.encoding);
  AnnealOptions options = arguments.annealing;
  options.seed = arguments.seed.value_or(options.seed);
  stop_on_signals();
  const Solution best = anneal(problem, options, runtime);

  const bool json = wants_json(arguments);
  const auto figure = [&](std::string_view name, double value) {
    return json ? fmt::format("\"{}\":{},", name, value) : fmt::format("{:<8}{}\n", name, value);
  };
  std::string text = figure("energy", best.energy);
  if (problem.format() == ProblemFormat::maxcut) text += figure("cut", 0 - best.energy);
  std::string state;
  for (const int value : best.state) state += std::to_string(value) + (json ? ',' : ' ');
  state.pop_back();
  write_text(arguments, json ? fmt::format("{{{}\"state\":[{}]}}\n", text, state)
                             : fmt::format("{}state   {}\n", text, state));
  if (best.stopped) throw Interrupted("stopped early; the result is the best state until then");
}

}  // namespace dbn::cli
