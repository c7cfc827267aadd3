#include <fmt/format.h>

#include <dbn/data/table_writer.hpp>
#include <dbn/dbn.hpp>

#include "commands.hpp"
#include "files.hpp"

namespace dbn::cli {
namespace {

// Writes results behind the columns of --keep.
class ResultWriter {
 public:
  ResultWriter(const Arguments& arguments, const Data& data,
               const std::vector<std::string>& names) {
    std::vector<std::string> header = column_list(arguments.keep, data.table);
    for (const std::string& name : header) kept_.push_back(data.table.texts(name));
    header.insert(header.end(), names.begin(), names.end());
    writer_ = TableWriter::open(arguments.output, std::move(header), data.rows());
  }

  void write(const std::vector<ColumnBlock>& results, Index rows) {
    std::vector<ColumnBlock> blocks;
    blocks.reserve(kept_.size() + results.size());
    for (const auto& texts : kept_) blocks.emplace_back(std::span(texts).subspan(written_, rows));
    blocks.insert(blocks.end(), results.begin(), results.end());
    writer_->write(blocks);
    written_ += rows;
  }
  void finish() { writer_->finish(); }

 private:
  std::vector<std::vector<std::string>> kept_;
  std::unique_ptr<TableWriter> writer_;
  Index written_ = 0;
};

void write_all(const Arguments& arguments, const Data& data, const std::vector<std::string>& names,
               const std::vector<ColumnBlock>& blocks) {
  ResultWriter writer(arguments, data, names);
  writer.write(blocks, data.rows());
  writer.finish();
}

void write_columns(const Arguments& arguments, const Data& data, const Columns& columns) {
  std::vector<ColumnBlock> blocks;
  for (const DecodedColumn& column : columns.values) {
    std::visit([&](const auto& values) { blocks.emplace_back(std::span(values)); }, column);
  }
  write_all(arguments, data, columns.names, blocks);
}

}  // namespace

void run_predict(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  const Data data = read_data(arguments, model);
  const Predictions predictions = model.predict(data);
  std::vector<std::string> names{"prediction"};
  std::vector<ColumnBlock> blocks;
  if (!model.classes().empty()) blocks.emplace_back(std::span(predictions.labels));
  for (const std::vector<double>& values : predictions.values)
    blocks.emplace_back(std::span(values));
  if (blocks.size() > 1) {
    names = model.target_names();
    for (std::string& name : names) name.insert(0, "prediction_");
  }
  if (arguments.probabilities) {
    if (model.classes().empty()) throw InputError("--proba needs a classifier");
    names.insert(names.end(), model.classes().begin(), model.classes().end());
    blocks.emplace_back(&predictions.probabilities);
  }
  write_all(arguments, data, names, blocks);
}

void run_transform(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  const Vertex& layer = model.transformed_layer(arguments.transform);
  const Data data = read_data(arguments, model);
  std::vector<std::string> names;
  for (Index unit = 1; unit <= layer.units.width; ++unit) {
    names.push_back(fmt::format("{}_{}", layer.name, unit));
  }
  ResultWriter writer(arguments, data, names);
  model.transform(data, arguments.transform,
                  [&](const Tensor& features) { writer.write({&features}, features.rows); });
  writer.finish();
}

void run_reconstruct(const Arguments& arguments, const Runtime& runtime) {
  const Model model = Model::load(arguments.model, runtime);
  const Data data = read_data(arguments, model);
  write_columns(arguments, data, reconstruct(model, data));
}

}  // namespace dbn::cli
