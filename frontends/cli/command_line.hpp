#pragma once

#include <CLI/CLI.hpp>

#include <charconv>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/data/csv/spelling.hpp>

#include "arguments.hpp"

namespace dbn::cli {

/// Declares one command's options, in groups that the commands share.
class CommandLine {
 public:
  CommandLine(CLI::App& app, Arguments& arguments, const char* name, Arguments::Command command,
              const char* help)
      : app_(*app.add_subcommand(name, help)), arguments_(arguments) {
    app_.callback([&arguments, command] { arguments.command = command; });
    number("--threads", arguments.threads, 1, 4096, "Threads to use; by default every core");
    each("--plugin-path", "DIR", "A folder with unit plugins",
         [&arguments](const std::string& path) { arguments.plugin_path.emplace_back(path); });
    flag("-q,--quiet", arguments.quiet, "Show no progress and no notes, only warnings");
  }

  using Take = std::function<void(const std::string&)>;

  CLI::Option* one(const char* name, const char* type, const char* help, const Take& take) {
    return app_.add_option_function<std::string>(name, take, help)->type_name(type);
  }
  CLI::Option* each(const char* name, const char* type, const char* help, const Take& take) {
    return one(name, type, help, [](const std::string&) {})->each(take)->take_all();
  }
  template <class Text>
  CLI::Option* text(const char* name, Text& value, const char* type, const char* help) {
    return one(name, type, help, [&value](const std::string& given) { value = given; });
  }
  CLI::Option* texts(const char* name, std::vector<std::string>& values, const char* type,
                     const char* help) {
    return each(name, type, help, [&values](const std::string& given) { values.push_back(given); });
  }
  template <class Number>
  void number(const char* name, Number& value, Index lowest, Index highest, const char* help) {
    one(name, "N", help, [&value, name, lowest, highest](const std::string& given) {
      Index number = 0;
      const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), number);
      if (error != std::errc() || *end != 0 || number < lowest || number > highest) {
        throw InputError(std::string(name) + " must be a whole number from " +
                         std::to_string(lowest) + " to " + std::to_string(highest) + ", but is " +
                         quote(given));
      }
      value = number;
    });
  }
  template <class Number>
  void real(const char* name, Number& value, const char* help) {
    one(name, "X", help, [&value, name](const std::string& given) {
      const std::optional<double> number = csv::plain_number(given);
      if (!number) {
        throw InputError(std::string(name) + " must be a number, but is " + quote(given));
      }
      const double found = *number;
      value = found;
    });
  }
  template <class Target, class Value>
  void choice(const char* name, Target& target, const std::map<std::string, Value>& values,
              const char* help) {
    std::vector<std::string> names;
    std::string type;
    for (const auto& entry : values) {
      type += (names.empty() ? "" : "|") + entry.first;
      names.push_back(entry.first);
    }
    one(name, type.c_str(), help, [&target, name, names, values](const std::string& given) {
      if (!values.contains(given)) {
        throw InputError(std::string(name) + " cannot be " + quote(given) + "; " +
                         suggest(given, names));
      }
      target = values.at(given);
    });
  }
  CommandLine& flag(const char* name, bool& value, const char* help) {
    app_.add_flag_callback(name, [&value] { value = true; }, help);
    return *this;
  }

  CommandLine& description() {
    text("SPEC", arguments_.description, "", "A description in YAML")->required();
    return *this;
  }
  CommandLine& model() {
    text("MODEL", arguments_.model, "", "A model file")->required();
    return *this;
  }
  CommandLine& output(const char* help) {
    text("-o,--output", arguments_.output, "FILE", help);
    return *this;
  }

  CommandLine& seed() {
    number("--seed", arguments_.seed, 0, 9'000'000'000'000'000, "Fixes every random number");
    return *this;
  }

  CommandLine& data(const char* name = "DATA", bool required = true) {
    ReadOptions& reading = arguments_.reading;
    text(name, arguments_.data, "", "CSV, TSV, IDX, .npy or LIBSVM, gzipped or not")
        ->required(required);
    CLI::Option* target = texts("--target", arguments_.target, "COLUMN", "The column to predict");
    text("--labels", arguments_.labels, "FILE", "Targets in a file of their own")->excludes(target);
    seed();
    choice("--header", reading.header, std::map<std::string, bool>{{"yes", true}, {"no", false}},
           "Whether a CSV file names its columns");
    one("--delimiter", "CHAR", "What separates cells: one character, or 'tab'",
        [&reading](const std::string& given) {
          const bool tab = given == "tab" || given == "\\t";
          if (!tab && given.size() != 1) {
            throw InputError("--delimiter must be one character, or 'tab'");
          }
          reading.delimiter = tab ? '\t' : given[0];
        });
    choice("--decimal", reading.decimal, std::map<std::string, char>{{".", '.'}, {",", ','}},
           "The decimal mark");
    number("--skip", reading.skip, 0, 1'000'000'000, "Lines above the header");
    return encoding();
  }
  CommandLine& encoding() {
    text("--encoding", arguments_.reading.encoding, "NAME", "Such as latin1; by default UTF-8");
    return *this;
  }

  CommandLine& names() {
    text("--names", arguments_.names, "FILE",
         "Names for the columns, such as words, one on each line");
    return *this;
  }
  CommandLine& results() {
    texts("--keep", arguments_.keep, "COLUMN", "Copy a column, such as an ID, to the output");
    return output("A .csv, .tsv or .npy file; by default CSV on standard output");
  }
  CommandLine& training() {
    texts("--set", arguments_.assignments, "KEY=VALUE", "Change a key: pretrain.epochs=5");
    flag("--resume", arguments_.resume, "Go on from the checkpoint of a stopped run");
    return output("The model file to write");
  }
  CommandLine& unlabelled() {
    each("--unlabelled", "DATA", "More rows, which need no labels",
         [&paths = arguments_.unlabelled](const std::string& path) { paths.emplace_back(path); });
    return *this;
  }
  CommandLine& validation() {
    CLI::Option* valid =
        text("--valid", arguments_.valid, "DATA", "Rows that choose the best epoch");
    text("--valid-labels", arguments_.valid_labels, "FILE", "Their targets")->needs(valid);
    return *this;
  }

 private:
  CLI::App& app_;
  Arguments& arguments_;
};

}  // namespace dbn::cli
