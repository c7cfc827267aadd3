#include <fmt/format.h>

#include <dbn/base/words.hpp>
#include <dbn/dbn.hpp>
#include <dbn/units/conformance.hpp>

#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace dbn::cli {
namespace {

std::string describe(const UnitType& type) {
  std::string text = fmt::format("{:<20}{}\n", type.name(), type.table.summary);
  for (const dbn_option& option : std::span(type.table.options, type.table.option_count)) {
    text += fmt::format("{:<22}{} ({:g}): {}\n", "", option.name, option.fallback, option.help);
  }
  return text;
}

// Throws InputError if the unit fails a check.
std::string check(const UnitType& type) {
  std::string failures;
  Index passed = 0;
  for (const Finding& finding : check_unit(type)) {
    if (!finding.passed) failures += fmt::format("\n  {}: {}", finding.check, finding.detail);
    passed += finding.passed && !finding.skipped ? 1 : 0;
  }
  if (!failures.empty()) throw InputError(type.file.string() + failures);
  return fmt::format("{:<20}ok, {} passed\n", type.name(), count_of(passed, "check"));
}

std::string list_top_columns(const Arguments& arguments, const Runtime& runtime) {
  std::string text;
  Index unit = 0;
  for (const auto& columns : top_columns(Model::load(arguments.model, runtime),
                                         arguments.count.value_or(10), read_names(arguments))) {
    text += fmt::format("{:>4} ", ++unit);
    for (const std::string& column : columns) text += " " + printable(column);
    text += '\n';
  }
  return text;
}

}  // namespace

void run_init(const Arguments& arguments, const Runtime& runtime) {
  const Data data = read_data(arguments, arguments.data, arguments.labels, {}, *runtime.observer);
  write_text(arguments, starter_description(data, column_list(arguments.target, data.table),
                                            *runtime.observer));
}

void run_inspect(const Arguments& arguments, const Runtime& runtime) {
  if (arguments.count || !arguments.names.empty()) {
    return write_text(arguments, list_top_columns(arguments, runtime));
  }
  const AnyModel any = load_any(arguments.model, runtime);
  const Model* model = std::get_if<Model>(&any);
  write_text(arguments,
             model != nullptr ? summarise(*model) : std::get<Recommender>(any).summary());
}

void run_keys(const Arguments& arguments, const Runtime& /*runtime*/) {
  write_text(arguments, Description::reference());
}

void run_plugins(const Arguments& arguments, const Runtime& runtime) {
  const UnitLibrary library(runtime.plugin_path);
  for (const std::string& name : arguments.units) library.load(Node::scalar(name));
  std::vector<std::string> failed;
  for (const std::string& name : arguments.units.empty() ? library.names() : arguments.units) {
    try {
      const UnitType type = library.load(Node::scalar(name));
      write_text(arguments, arguments.check ? check(type) : describe(type));
    } catch (const InputError& error) {
      write_text(arguments, fmt::format("{:<20}FAILED: {}\n", name, error.what()));
      failed.push_back(name);
    }
  }
  if (!failed.empty()) throw Error("faults in " + list_of(failed));
}

}  // namespace dbn::cli
