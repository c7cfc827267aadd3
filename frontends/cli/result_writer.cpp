#include "result_writer.hpp"

#include <dbn/sheet.hpp>

#include "inputs.hpp"

namespace dbn::cli {

ResultWriter::ResultWriter(const Arguments& arguments, const Data* data,
                           const std::vector<std::string>& names, Index rows) {
  std::vector<std::string> header;
  if (data != nullptr) header = column_list(arguments.keep, data->table);
  for (std::string& name : header) {
    kept_.push_back(data->table.texts(name));
    if (std::ranges::count(names, name) > 0) name += "_original";
  }
  header.insert(header.end(), names.begin(), names.end());
  writer_ = TableWriter::open(arguments.output, std::move(header), rows);
}

void ResultWriter::write(const std::vector<ColumnBlock>& results, Index rows) {
  std::vector<ColumnBlock> blocks;
  blocks.reserve(kept_.size() + results.size());
  for (const auto& texts : kept_) blocks.emplace_back(std::span(texts).subspan(written_, rows));
  blocks.insert(blocks.end(), results.begin(), results.end());
  writer_->write(blocks);
  written_ += rows;
}

void write_columns(const Arguments& arguments, const Data* data, const Columns& columns) {
  std::vector<ColumnBlock> blocks;
  Index rows = 0;
  for (const DecodedColumn& column : columns.values) {
    std::visit([&](const auto& values) { blocks.emplace_back(std::span(values)); }, column);
    rows = std::visit([](const auto& values) { return std::ssize(values); }, column);
  }
  ResultWriter writer(arguments, data, columns.names, rows);
  writer.write(blocks, rows);
  writer.finish();
}

bool wants_picture(const Arguments& arguments) { return arguments.output.extension() == ".png"; }

void write_rows(const Arguments& arguments, const Model& model, const Data* data,
                const Columns& rows) {
  wants_picture(arguments) ? save_sheet(model, rows, arguments.output)
                           : write_columns(arguments, data, rows);
}

}  // namespace dbn::cli
