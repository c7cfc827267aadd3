#include <dbn/data/bytes.hpp>
#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace dbn::cli {

void run_report(const Arguments& arguments, const Runtime& runtime) {
  const std::string ending = format_ending(arguments.output);
  if (has_gzip_ending(arguments.output) ||
      (!ending.empty() && ending != "html" && ending != "htm")) {
    throw InputError("a report is a web page, so " + arguments.output.string() +
                     " should end in .html");
  }
  const bool has_data = !arguments.data.empty();
  if (!has_data && (!arguments.labels.empty() || !arguments.target.empty())) {
    throw InputError("--target and --labels need DATA");
  }
  const AnyModel any = load_any(arguments.model, runtime);
  ReportOptions options{arguments.model.filename(), read_names(arguments)};
  options.seed = arguments.seed.value_or(options.seed);
  std::optional<Data> data;
  if (const auto* model = std::get_if<Model>(&any)) {
    if (has_data) data = with_named_target(arguments, *model, read_data(arguments, *model));
    return write_text(arguments, report(*model, data, options));
  }
  if (has_data) data = read_ratings(arguments, runtime);
  write_text(arguments, report(std::get<Recommender>(any), data, options));
}

}  // namespace dbn::cli
