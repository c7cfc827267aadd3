#include "output.hpp"

#include <algorithm>
#include <iostream>

#include <dbn/base/atomic_file.hpp>
#include <dbn/base/error.hpp>

#include "commands.hpp"
#include "result_writer.hpp"

namespace dbn::cli {
namespace {

bool writes_table(const Arguments& arguments) {
  const auto tables = {run_predict, run_transform, run_score, run_recommend};
  const auto tables_or_sheets = {run_reconstruct, run_sample, run_impute};
  return std::ranges::count(tables, arguments.command) > 0 ||
         (std::ranges::count(tables_or_sheets, arguments.command) > 0 && !wants_picture(arguments));
}

}  // namespace

void check_output(const Arguments& arguments) {
  const auto makers = {run_train, run_pretrain, run_finetune, run_import};
  const bool writes_model = std::ranges::count(makers, arguments.command) > 0;
  if (writes_model && arguments.output == "-") {
    throw InputError("a model does not go to standard output; name a file, as in -o net.dbn");
  }
  if (arguments.output.empty() || arguments.output == "-") return;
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
  if (writes_table(arguments)) TableWriter::check_ending(arguments.output);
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
