#include "tables.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::string_view text = dbn::fuzz::bytes_of(data, size).view;
  dbn::looks_like_libsvm(text);
  const dbn::Data parsed = dbn::parse_libsvm(text, "fuzz", dbn::Observer::silent());
  dbn::fuzz::read_cells(parsed.table);
  if (parsed.labels) dbn::fuzz::read_cells(*parsed.labels);
  return 0;
} catch (const dbn::InputError&) {
  return 0;
}
