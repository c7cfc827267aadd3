#pragma once

#include <dbn/base/index.hpp>

// What the readers refuse. docs/files.md lists the same figures.
namespace dbn::limits {

constexpr Index mebibyte = Index{1} << 20;
constexpr Index gibibyte = Index{1} << 30;

constexpr Index columns = Index{1} << 24;
constexpr Index csv_columns = Index{1} << 20;
constexpr Index cell_bytes = 16 * mebibyte;
constexpr Index dimensions = 32;
constexpr Index npy_header_bytes = Index{1} << 16;
constexpr Index text_file_bytes = 32 * gibibyte;
/// What a pipe or a gzipped file may yield.
constexpr Index stream_bytes = 4 * gibibyte;
/// Past `freely_unpacked_bytes`, a gzipped file may grow `gzip_ratio` times.
constexpr Index freely_unpacked_bytes = 256 * mebibyte;
constexpr Index gzip_ratio = 500;

}  // namespace dbn::limits
