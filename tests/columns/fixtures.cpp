#include "fixtures.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace dbn::test {
namespace {

Names split(const std::string& text, char mark) {
  Names pieces(1);
  for (const char c : text) {
    if (c == mark) {
      pieces.emplace_back();
    } else {
      pieces.back() += mark == ',' && c == ';' ? ',' : c;
    }
  }
  return pieces;
}

}  // namespace

Data table_of(const std::string& lines) {
  const Names rows = split(lines, '\n');
  return table_of(split(rows[0], ','), std::ssize(rows) - 1,
                  [&](Index row) { return split(rows[row + 1], ','); });
}

Data table_of(const Names& names, Index rows, FunctionRef<Names(Index)> cells) {
  std::vector<Names> all(rows);
  for (Index row = 0; row < rows; ++row) all[row] = cells(row);
  return {Table::from_cells(names, all)};
}

Tensor tensor_of(Index rows, Index columns, FunctionRef<double(Index, Index)> value) {
  Tensor values(rows, columns);
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < columns; ++c) values(r, c) = static_cast<float>(value(r, c));
  }
  return values;
}

Data bytes_of(const Tensor& values) {
  std::string bytes{0, 0, 8, 2};
  for (const Index size : {values.rows, values.columns}) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(size >> shift);
  }
  for (const float value : values.values) bytes += static_cast<char>(static_cast<int>(value));
  return file_of("images.idx", bytes);
}

Data file_of(const std::string& name, const std::string& bytes) {
  const Folder folder;
  return Data::read(folder.write(name, bytes));
}

std::string exact(double value) { return fmt::format("{}", value); }

Schema fit(const Data& data, const DataSettings& settings,
           const std::vector<InputRequest>& requests, Observer& observer) {
  return Schema::fit({&data, 1}, settings, requests, observer);
}

std::vector<InputRequest> request(Domain::Kind kind, Scaling scale) {
  return {{.name = "in", .domain = Domain{.kind = kind}, .units = "these", .scale = scale}};
}

Tensor read(const EncodedRows& encoded, const Schema& schema, Index block,
            const std::vector<Index>& rows, Index tile_width) {
  Tensor values(std::ssize(rows), schema.blocks()[block].width);
  for (Index first = 0; first < values.columns; first += tile_width) {
    const Index columns = std::min(tile_width, values.columns - first);
    Tensor room(values.rows, round_up(columns, line_floats), NAN);
    const Tile tile{room.values.data(), room.rows, columns, room.columns, 0, first};
    encoded.read(block, rows, tile);
    REQUIRE(std::ranges::all_of(room.values, [](float value) { return std::isfinite(value); }));
    for (Index r = 0; r < room.rows; ++r) std::copy_n(tile.row(r), columns, &values(r, first));
  }
  return values;
}

Tensor encode(const Schema& schema, const Data& data, Index block, Observer& observer) {
  return read(EncodedRows(schema, {&data, 1}, observer), schema, block, first_rows(data.rows()));
}

std::vector<Index> first_rows(Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<double> column_of(const Tensor& values, Index column) {
  std::vector<double> found(values.rows);
  for (Index row = 0; row < values.rows; ++row) found[row] = values(row, column);
  return found;
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double deviation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  std::vector<double> squares = values;
  for (double& value : squares) value = (value - mean) * (value - mean);
  return std::sqrt(mean_of(squares));
}

double largest_difference(const Tensor& a, const Tensor& b) {
  REQUIRE(a.rows == b.rows);
  REQUIRE(a.columns == b.columns);
  double largest = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    largest = std::max<double>(largest, std::abs(a.values[i] - b.values[i]));
  }
  return largest;
}

}  // namespace dbn::test
