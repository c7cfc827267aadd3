#include <string>

#include "tables.hpp"

namespace {

void try_npy(const dbn::Bytes& bytes) try {
  dbn::fuzz::read_cells(dbn::parse_npy(bytes, "fuzz"));
} catch (const dbn::InputError&) {
  return;
}

/// A sound header, with its type and shape from six bytes. Blind changes would seldom reach one.
std::string header_from(const std::uint8_t* choices) {
  const auto digit = [&](int at) { return static_cast<char>('0' + choices[at] % 10); };
  const std::string fields = std::string("{'descr':'") + "<>"[choices[0] % 2] +
                             "buif"[choices[1] % 4] + digit(2) +
                             "','fortran_order':" + (choices[0] < 128 ? "False" : "True") +
                             ",'shape':(" + digit(3) + ',' + digit(4) + ',' + digit(5) + ")}";
  return std::string(dbn::npy_magic) + std::string{1, 0, static_cast<char>(fields.size()), 0} +
         fields;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const dbn::Bytes bytes = dbn::fuzz::bytes_of(data, size);
  try_npy(bytes);
  if (size >= 6) try_npy(dbn::Bytes::of(header_from(data).append(bytes.view.substr(6))));
  return 0;
}
