#include <dbn/compute/threads.hpp>

#include "tables.hpp"

namespace {

/// The first byte chooses the options, and the rest is the file.
void read_csv(unsigned choices, const dbn::Bytes& file) try {
  dbn::ReadOptions options;
  if ((choices & 1) != 0) options.header = (choices & 2) != 0;
  if ((choices & 4) != 0) options.decimal = ',';
  if ((choices & 8) != 0) options.skip = 1;
  if ((choices & 16) != 0) options.delimiter = ' ';
  dbn::Observer& observer = dbn::Observer::silent();
  const dbn::Bytes text = dbn::to_utf8(file, "fuzz", "");
  if ((choices & 32) != 0) {
    const dbn::Sheet inputs{dbn::Table(dbn::Tensor(4, 1))};
    dbn::fuzz::read_cells(dbn::parse_csv_labels(text, "fuzz", options, inputs, observer));
  } else {
    dbn::fuzz::read_cells(dbn::parse_csv(text, "fuzz", options, observer).table);
  }
} catch (const dbn::InputError&) {
  return;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  dbn::with_threads(1, [&] { read_csv(data[0], dbn::fuzz::bytes_of(data + 1, size - 1)); });
  return 0;
}
