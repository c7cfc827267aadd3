#include <cstdint>
#include <cstdlib>

#include <dbn/dbn.hpp>
#include <dbn/spec/yaml.hpp>

namespace {

// What a model file would hold of an accepted description must be accepted too.
void fit_and_store(const dbn::Description& description) {
  static const dbn::Data data(dbn::Table::from_cells(
      {"a", "b", "c", "y"},
      {{"1.5", "yes", "red", "0"}, {"2", "no", "tan", "1"}, {"7", "no", "ash", "1"}}));
  const dbn::UnitLibrary library;
  const dbn::Schema schema =
      dbn::Schema::fit({&data, 1}, description.settings().data,
                       dbn::input_requests(description, library), dbn::Observer::silent());
  const dbn::Graph graph(description, schema, library);
  try {
    dbn::Graph(dbn::Description::parse(dbn::to_yaml(graph.pinned_description())), schema, library);
  } catch (const dbn::InputError&) {
    std::abort();
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  fit_and_store(dbn::Description::parse({reinterpret_cast<const char*>(data), size}));
  return 0;
} catch (const dbn::InputError&) {
  return 0;
}
