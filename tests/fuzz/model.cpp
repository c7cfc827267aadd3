#include <cstdint>

#include <dbn/dbn.hpp>
#include <dbn/store/envelope.hpp>

namespace {

constexpr std::size_t header_bytes = 24, checksum_bytes = 4;

void open_and_use(std::string_view file) try {
  static const dbn::Data data =
      dbn::Data::read(DBN_SOURCE_DIR "/tests/formats/rows.csv").select({0, 1, 2});
  dbn::Archive archive = dbn::archive_from_bytes(file, "fuzz");
  if (dbn::Recommender::is_in(archive)) {
    dbn::Recommender(std::move(archive), "fuzz", {.threads = 1}).recommend(data);
    return;
  }
  const dbn::Model model = dbn::Model::from_archive(std::move(archive), "fuzz", {.threads = 1});
  dbn::summarise(model);
  dbn::summarise(dbn::evaluate(model, data));
  dbn::reconstruct(model, data);
} catch (const dbn::InputError&) {
  return;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  open_and_use(file);
  if (size < header_bytes + checksum_bytes) return 0;
  // With right checksums, so that a change reaches the readers inside.
  const std::string_view content = file.substr(header_bytes, size - header_bytes - checksum_bytes);
  std::string sealed;
  dbn::write_envelope([&](dbn::ByteSink sink) { sink(content); },
                      [&](std::string_view bytes) { sealed += bytes; });
  open_and_use(sealed);
  return 0;
}
