// Whole distributions, where the conformance check looks at two moments.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "units/fixtures.hpp"

namespace dbn::test {
namespace {

constexpr Index draws = 20'000;

/// Kolmogorov's test on the first column, at odds of 1e-6. `below(s)` is P(state <= s).
void check_distribution(const Tensor& states, const auto& below) {
  std::vector<float> sorted = block_of(states, 0, 0, 1).values;
  std::ranges::sort(sorted);
  double distance = 0;
  for (Index seen = 1; seen <= draws; ++seen) {
    if (seen < draws && sorted[seen] == sorted[seen - 1]) continue;
    distance = std::max<double>(distance, std::abs(below(sorted[seen - 1]) - 1.0 * seen / draws));
  }
  CHECK(distance < 2.7 / std::sqrt(draws));
}

long double normal_above(long double z) { return std::erfc(z / std::sqrt(2.0L)) / 2; }

auto binomial_below(double n, double p) {
  std::vector<double> sums;
  for (Index k = 0; k <= std::lround(n); ++k) {
    sums.push_back(std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                            k * std::log(p) + (n - k) * std::log1p(-p)));
  }
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return [sums](float count) { return sums.at(std::lround(count)); };
}

TEST_CASE("truncated-relu samples a truncated Gaussian") {
  const UnitProbe probe(unit("truncated-relu"), {1});
  for (const float x : {-100.0F, -5.0F, -0.5F, 0.0F, 0.3F, 2.0F, 50.0F}) {
    INFO("field ", x);
    check_distribution(probe.sample(Tensor(draws, 1, x)),
                       [x](long double s) { return 1 - normal_above(s - x) / normal_above(-x); });
  }
}

TEST_CASE("relu samples a rectified Gaussian of variance sigmoid(x)") {
  const UnitProbe probe(unit("relu"), {1});
  for (const float x : {-1.0F, 0.0F, 3.0F}) {
    check_distribution(probe.sample(Tensor(draws, 1, x)), [x](float s) {
      return normal_above((x - s) * std::sqrt(1 + std::exp(-x)));
    });
  }
}

TEST_CASE("a word's count is binomial, in short and long documents") {
  UnitProbe probe(unit("replicated-softmax"), {21});
  for (const float length : {1.0F, 30.0F, 100.0F, 3000.0F}) {
    for (const double share : {0.002, 0.11, 0.7}) {
      INFO("length ", length, ", share ", share);
      probe.counts = {length};
      Tensor field(1, 21);
      field(0, 0) = std::log(20 * share / (1 - share));
      check_distribution(probe.sample(repeated(field, draws)), binomial_below(length, share));
    }
  }
}

TEST_CASE("a document keeps its length, and never gets an impossible word") {
  on_each_instruction_set([] {
    UnitProbe probe(unit("replicated-softmax"), {2000});
    probe.counts = {0, 0.4, 2.6, 6000, 6001, 50'000, 1e9, 1e12, 1e30};
    Tensor field(1, 2000);
    for (Index c = 0; c < 2000; ++c) field(0, c) = c % 7 == 0 ? -1000 : -std::log(c);
    const Tensor states = probe.sample(repeated(field, std::ssize(probe.counts)));
    for (Index r = 0; r < states.rows; ++r) {
      const double total = std::accumulate(states.row(r).begin(), states.row(r).end(), 0.0);
      CHECK(std::abs(total - std::round(probe.count(r))) <= 2e-7 * probe.count(r));
      for (Index c = 0; c < 2000; c += 7) CHECK(states(r, c) == 0);
    }
  });
}

TEST_CASE("a diverged document still ends, with counts that are not negative") {
  UnitProbe probe(unit("replicated-softmax"), {3});
  probe.counts = {5, 1e6, -1};
  for (const float count : probe.sample(repeated(row_of({0, NAN, INFINITY}), 3)).values) {
    CHECK(count >= 0);
  }
}

}  // namespace
}  // namespace dbn::test
