#include "inputs.hpp"

#include <sstream>

#include <dbn/data/bytes.hpp>
#include <dbn/data/csv/splitter.hpp>
#include <dbn/spec/yaml.hpp>

namespace dbn::cli {

Data read_data(const Arguments& arguments, const Arguments::Path& path,
               const Arguments::Path& labels, std::vector<std::string> names, Observer& observer) {
  ReadOptions options = arguments.reading;
  options.expected_names = std::move(names);
  options.expected_names.insert(options.expected_names.end(), arguments.target.begin(),
                                arguments.target.end());
  return Data::read(path, labels, options, observer);
}

Data read_data(const Arguments& arguments, const Model& model) {
  return read_data(arguments, arguments.data, arguments.labels,
                   model.graph().schema().table_columns(), *model.runtime().observer);
}

Data with_named_target(const Arguments& arguments, const Model& model, const Data& data) {
  const std::vector<std::string> names = column_list(arguments.target, data.table);
  if (names.empty() || names == model.graph().schema().target().columns) return data;
  std::vector<std::vector<std::string>> rows(data.rows());
  for (const std::string& name : names) {
    const std::vector<std::string> texts = data.table.texts(name);
    for (Index row = 0; row < data.rows(); ++row) rows[row].push_back(texts[row]);
  }
  return {data.table, Table::from_cells(names, rows)};
}

std::vector<std::string> read_names(const Arguments& arguments) {
  if (arguments.names.empty()) return {};
  const Bytes text =
      to_utf8(read_file(arguments.names), arguments.names, arguments.reading.encoding);
  std::vector<std::string> names;
  for (csv::Lines lines(text.view); !lines.done();) names.emplace_back(lines.take());
  return names;
}

Data read_ratings(const Arguments& arguments, const Runtime& runtime) {
  return read_data(arguments, arguments.data, {}, {"user", "item", "rating"}, *runtime.observer);
}

std::vector<std::string> shortcuts(const Arguments& arguments, const Data& data) {
  std::vector<std::string> assignments;
  if (arguments.seed) assignments.push_back("seed=" + std::to_string(*arguments.seed));
  if (!arguments.target.empty() || !arguments.labels.empty()) {
    assignments.push_back("data.target=" +
                          to_line(Node::list_of(column_list(arguments.target, data.table))));
  }
  return assignments;
}

std::vector<std::string> column_list(const std::vector<std::string>& given, const Table& table) {
  std::vector<std::string> names;
  for (const std::string& list : given) {
    if (table.find(list)) {
      names.push_back(list);
      continue;
    }
    std::istringstream parts(list);
    for (std::string name; std::getline(parts, name, ',');) names.push_back(name);
  }
  return names;
}

}  // namespace dbn::cli
