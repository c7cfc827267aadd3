// The built-in units against their formulas in higher precision.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "units/fixtures.hpp"

namespace dbn::test {
namespace {

using Real = long double;
using Formula = Real (*)(Real);
constexpr Real pi = std::numbers::pi_v<Real>;

Real logistic(Real x) { return 1 / (1 + std::exp(-x)); }
Real softplus(Real x) { return std::log1p(std::exp(x)); }
Real mills_ratio(Real x) {
  return std::sqrt(pi / 2) * std::erfc(-x / std::sqrt(Real{2})) * std::exp(x * x / 2);
}
Real truncated_mean(Real x) { return x + 1 / mills_ratio(x); }

struct ClosedForm {
  const char* units;
  Formula mean, slope, log_normaliser;
  double mean_error;  ///< relative to max(1, |mean|)
};

const ClosedForm closed_forms[] = {
    {"bernoulli", logistic, [](Real x) { return logistic(x) * logistic(-x); }, softplus, 1.2e-7},
    {"spin", [](Real x) { return std::tanh(x); },
     [](Real x) { return 1 / (std::cosh(x) * std::cosh(x)); },
     [](Real x) { return std::log(2 * std::cosh(x)); }, 2.4e-7},
    {"{type: binomial, trials: 3}", [](Real x) { return 3 * logistic(x); },
     [](Real x) { return 3 * logistic(x) * logistic(-x); }, [](Real x) { return 3 * softplus(x); },
     3.6e-7},
    {"{type: gaussian, min_variance: 2}", [](Real x) { return 2 * x; },
     [](Real) { return Real{2}; }, [](Real x) { return x * x + std::log(4 * pi) / 2; }, 2.4e-7},
    {"truncated-relu", truncated_mean,
     [](Real x) { return 1 - truncated_mean(x) / mills_ratio(x); },
     [](Real x) { return std::log(mills_ratio(x)); }, 1e-6},
};

double worst_error(const Tensor& field, const auto& values, Formula formula) {
  double worst = 0;
  for (Index r = 0; r < field.rows; ++r) {
    const Real expected = formula(field(r, 0));
    const double error = std::abs(values[r] - expected) / std::max<Real>(1, std::abs(expected));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

TEST_CASE("mean, slope and log-normaliser equal their formulas from -100 to 100") {
  Tensor field(4001, 1);
  for (Index r = 0; r < field.rows; ++r) field(r, 0) = 100 * std::pow((r - 2000) / 2000.0, 3);
  on_each_instruction_set([&] {
    for (const ClosedForm& form : closed_forms) {
      INFO(std::string(form.units));
      const UnitProbe probe(unit(form.units), {1});
      const Tensor slopes = probe.mean_backward(field, Tensor(field.rows, 1, 1)).columns;
      CHECK(worst_error(field, probe.mean(field).values, form.mean) < form.mean_error);
      CHECK(worst_error(field, slopes.values, form.slope) < 2e-6);
      CHECK(worst_error(field, probe.log_normaliser(field), form.log_normaliser) < 1e-6);
    }
  });
}

TEST_CASE("the sigmoid saturates exactly and gives no denormal number") {
  on_each_instruction_set([] {
    const UnitProbe probe(unit("bernoulli"), {5});
    CHECK(probe.mean(row_of({-INFINITY, -1000, 0, 1000, INFINITY})) == row_of({0, 0, 0.5, 1, 1}));
    for (const float p : probe.mean(row_of({-59, -86, -87.5, -88.5, -100})).values) {
      CHECK((p == 0 || std::isnormal(p)));
    }
    CHECK(probe.log_normaliser(row_of({1000, -1000, -1000, -1000, -1000}))[0] == 1000);
  });
}

TEST_CASE("a field of NaN shows in the mean and the log-normaliser") {
  on_each_instruction_set([] {
    for (const std::string& name : UnitLibrary().names()) {
      INFO(name);
      const UnitProbe probe(unit(name), {3});
      const Tensor field = row_of({0, NAN, 1});
      CHECK(std::isnan(probe.mean(field)(0, 1)));
      if (probe.type.has_energy()) CHECK(std::isnan(probe.log_normaliser(field)[0]));
    }
  });
}

TEST_CASE("a long row is summed in double precision") {
  Tensor field(1, 50'000, 100.25F);
  field(0, 0) = 1e8F;
  CHECK(UnitProbe(unit("bernoulli"), {field.columns}).log_normaliser(field)[0] ==
        1e8 + 49'999 * 100.25);
}

TEST_CASE("far below 0, truncated-relu is an exponential distribution") {
  const UnitProbe probe(unit("truncated-relu"), {1});
  for (const float rate : {1e4F, 1e8F, 1e15F}) {
    const Tensor field = row_of({-rate});
    CHECK(probe.mean(field)(0, 0) * rate == doctest::Approx(1));
    CHECK(probe.mean_backward(field, row_of({rate})).columns(0, 0) * rate == doctest::Approx(1));
    CHECK(probe.log_normaliser(field)[0] == doctest::Approx(-std::log(rate)));
  }
}

TEST_CASE("softmax equals its formula for groups of any widths") {
  const std::vector<Index> widths = {1, 2, 7, 8, 9, 3000, 2, 2, 15, 16, 17, 3, 5, 4, 2};
  on_each_instruction_set([&] {
    const UnitProbe probe(unit("softmax"), widths);
    Tensor field(1, probe.columns());
    Real log_normaliser = 0;
    std::vector<double> expected;
    for (Index g = 0; g < probe.group_count(); ++g) {
      Real sum = 0;
      for (Index c = probe.groups[g]; c < probe.groups[g + 1]; ++c) {
        field(0, c) = 4 * std::sin(c) + (g % 3 - 1) * 200;
        sum += std::exp(Real{field(0, c)});
      }
      for (Index c = probe.groups[g]; c < probe.groups[g + 1]; ++c) {
        expected.push_back(std::exp(Real{field(0, c)}) / sum);
      }
      log_normaliser += std::log(sum);
    }
    const Tensor mean = probe.mean(field);
    for (Index c = 0; c < mean.columns; ++c) CHECK(std::abs(mean(0, c) / expected[c] - 1) < 2e-6);
    CHECK(std::abs(probe.log_normaliser(field)[0] - log_normaliser) < 1e-4);
  });
}

TEST_CASE("the binomial's energy is minus the log of its coefficient, between levels too") {
  const UnitProbe probe(unit("{type: binomial, trials: 5}"), {1});
  CHECK(probe.energy(row_of({2}))[0] == doctest::Approx(-std::log(10)));
  CHECK(probe.energy(row_of({2.5}))[0] ==
        doctest::Approx(-std::log(120 / std::pow(std::tgamma(3.5), 2))));
}

TEST_CASE("a Gaussian's variance starts from the data and stays in its range") {
  const UnitProbe probe(unit("{type: gaussian, max_variance: 100}"), {3});
  const auto check_variances = [](const Tensor& logs, const std::vector<double>& expected) {
    for (Index c = 0; c < 3; ++c) CHECK(std::exp(logs(0, c)) == doctest::Approx(expected[c]));
  };
  const auto [bias, log_variance] = probe.start(row_of({2, 2, 2}), row_of({0, 4, 1e9}));
  check_variances(log_variance, {0.01, 4, 100});
  CHECK(bias(0, 1) == doctest::Approx(0.5));
  check_variances(probe.constrained(row_of({-INFINITY, NAN, INFINITY})), {0.01, 0.01, 100});

  const UnitProbe fixed(unit("{type: gaussian, min_variance: 2, max_variance: 2}"), {3});
  check_variances(fixed.constrained(row_of({-1, 0, 5})), {2, 2, 2});
}

}  // namespace
}  // namespace dbn::test
