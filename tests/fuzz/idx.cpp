#include "tables.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  dbn::fuzz::read_cells(dbn::parse_idx(dbn::fuzz::bytes_of(data, size), "fuzz"));
  return 0;
} catch (const dbn::InputError&) {
  return 0;
}
