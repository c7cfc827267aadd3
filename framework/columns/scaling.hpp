#pragma once

#include <optional>
#include <span>

#include <dbn/columns/coding.hpp>
#include <dbn/columns/survey.hpp>

namespace dbn::columns {

/// If these columns of `table` hold intensities on one common range, the value of full intensity.
std::optional<double> full_intensity(std::span<const NumberSummary* const> columns,
                                     const Table& table);

/// The one coding that all columns of image-like data share.
NumberCoding shared_coding(std::span<const NumberSummary* const> columns, double full,
                           const Domain& domain);

/// The coding of a column by itself.
NumberCoding own_coding(const NumberSummary& numbers, const Domain& domain, Scaling scaling);

/// The mean of a column's encoded training values.
float encoded_mean(const NumberSummary& numbers, const NumberCoding& coding,
                   const BlockCoding& block);

}  // namespace dbn::columns
