#include "output.hpp"

#include <algorithm>
#include <iostream>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>

#include "commands.hpp"

namespace dbn::cli {

void check_output(const Arguments& arguments) {
  const auto makers = {run_train, run_pretrain, run_finetune, run_import};
  const bool writes_model = std::ranges::count(makers, arguments.command) > 0;
  if (arguments.output.empty() || (arguments.output == "-" && !writes_model)) return;
  std::vector<Arguments::Path> inputs = arguments.unlabelled;
  inputs.insert(inputs.end(), {arguments.description, arguments.data, arguments.labels,
                               arguments.valid, arguments.valid_labels, arguments.names});
  if (arguments.command != run_finetune) inputs.push_back(arguments.model);  // it keeps the RBMs
  for (const Arguments::Path& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, arguments.output, absent)) {
      throw InputError("the output would replace the input " + input.string());
    }
  }
  const auto other_endings = {".csv", ".tsv",  ".gz",  ".npy",  ".svm", ".yaml",
                              ".yml", ".json", ".txt", ".xlsx", ".png"};
  if (writes_model ? std::ranges::count(other_endings, arguments.output.extension()) > 0
                   : arguments.output.extension() == ".dbn") {
    throw InputError(arguments.output.string() +
                     " has the ending of another kind of file; models end in .dbn");
  }
  check_writable(arguments.output);
}

void write_text(const Arguments& arguments, std::string_view text) {
  if (arguments.output.empty() || arguments.output == "-") {
    if (!(std::cout << text << std::flush)) throw Error("cannot write to standard output");
    return;
  }
  AtomicFile file(arguments.output);
  file.write(text);
  file.commit();
}

bool wants_json(const Arguments& arguments) {
  return arguments.json || arguments.output.extension() == ".json";
}

}  // namespace dbn::cli
