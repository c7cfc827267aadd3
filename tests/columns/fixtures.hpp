#pragma once

#include <cmath>
#include <numeric>
#include <random>
#include <support/helpers.hpp>

#include <dbn/base/function_ref.hpp>
#include <dbn/columns/encoded_rows.hpp>

namespace dbn::test {

using Names = std::vector<std::string>;

/// Lines of cells between commas, under a line of names. A semicolon stands for a cell's comma.
Data table_of(const std::string& lines);
/// `cells` gives the cells of each row.
Data table_of(const Names& names, Index rows, FunctionRef<Names(Index)> cells);
Tensor tensor_of(Index rows, Index columns, FunctionRef<double(Index, Index)> value);
/// An IDX file of unsigned bytes.
Data bytes_of(const Tensor& values);
Data file_of(const std::string& name, const std::string& bytes);
/// The shortest text that reads back as the same double.
std::string exact(double value);

Schema fit(const Data& data, const DataSettings& settings = {},
           const std::vector<InputRequest>& requests = {{.name = "in"}},
           Observer& observer = Observer::silent());
std::vector<InputRequest> request(Domain::Kind kind, Scaling scale = Scaling::automatic);

/// A block of these rows, read through tiles of the given width.
Tensor read(const EncodedRows& encoded, const Schema& schema, Index block,
            const std::vector<Index>& rows, Index tile_width = panel_width);
/// A block of every row.
Tensor encode(const Schema& schema, const Data& data, Index block = 0,
              Observer& observer = Observer::silent());

std::vector<Index> first_rows(Index count);
std::vector<double> column_of(const Tensor& values, Index column);
double mean_of(const std::vector<double>& values);
double deviation_of(const std::vector<double>& values);
double largest_difference(const Tensor& a, const Tensor& b);

}  // namespace dbn::test
