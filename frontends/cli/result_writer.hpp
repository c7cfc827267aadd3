#pragma once

#include <dbn/data/table_writer.hpp>

#include "arguments.hpp"

namespace dbn::cli {

/// Writes results to --output, behind the columns of `data` that --keep names.
class ResultWriter {
 public:
  ResultWriter(const Arguments& arguments, const Data* data, const std::vector<std::string>& names,
               Index rows);

  void write(const std::vector<ColumnBlock>& results, Index rows);
  void finish() { writer_->finish(); }

 private:
  std::vector<std::vector<std::string>> kept_;
  std::unique_ptr<TableWriter> writer_;
  Index written_ = 0;
};

void write_columns(const Arguments& arguments, const Data* data, const Columns& columns);

bool wants_picture(const Arguments& arguments);
/// Rows in the model's own columns, which may also become a sheet of images.
void write_rows(const Arguments& arguments, const Model& model, const Data* data,
                const Columns& rows);

}  // namespace dbn::cli
