#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <dbn/dbn.hpp>

// The first byte picks the format. Whatever is accepted must anneal to a finite energy.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  if (size == 0) return 0;
  const dbn::Problem problem =
      dbn::Problem::parse({reinterpret_cast<const char*>(data + 1), size - 1},
                          static_cast<dbn::ProblemFormat>(data[0] % 3), "fuzz");
  if (problem.variables() > 10'000) return 0;
  const dbn::Solution best = dbn::anneal(problem, {.sweeps = 3, .replicas = 1}, {.threads = 1});
  if (!std::isfinite(best.energy)) std::abort();
  return 0;
} catch (const dbn::InputError&) {
  return 0;
}
