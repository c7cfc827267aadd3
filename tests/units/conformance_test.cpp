#include <algorithm>
#include <cmath>
#include <set>

#include <dbn/units/conformance.hpp>

#include "units/fixtures.hpp"

namespace dbn::test {
namespace {

void check_conforms(const std::string& units) {
  for (const Finding& finding : check_unit(unit(units))) {
    CHECK_MESSAGE(finding.passed, units, ": ", finding.check, ": ", finding.detail);
  }
}

TEST_CASE("every built-in unit conforms, on each instruction set") {
  std::set<decltype(dbn_unit::mean)> versions;
  on_each_instruction_set([&] {
    CHECK(versions.insert(unit("bernoulli").table.mean).second);
    for (const std::string& name : UnitLibrary().names()) check_conforms(name);
  });
}

TEST_CASE("units conform at other options") {
  for (const char* units :
       {"{type: binomial, trials: 1}", "{type: binomial, trials: 255}",
        "{type: gaussian, min_variance: 100}", "{type: gaussian, max_variance: 0.0001}"}) {
    check_conforms(units);
  }
}

TEST_CASE("only the checks that need an energy or parameters are skipped") {
  const auto skipped = [](const char* name) {
    return std::ranges::count(check_unit(unit(name)), true, &Finding::skipped);
  };
  CHECK(skipped("gaussian") == 0);
  CHECK(skipped("softmax") == 2);
  CHECK(skipped("relu") == 4);
}

/// The sound table, for the broken functions to call.
dbn_unit sound;

template <class Change>
void change_each(const dbn_tile* tile, float* values, Change change) {
  for (Index r = 0; r < tile->rows; ++r) {
    for (Index c = 0; c < tile->columns; ++c) change(values[r * tile->stride + c]);
  }
}

template <class Function>
void check_caught(const std::string& check, const char* name, Function dbn_unit::* entry,
                  std::type_identity_t<Function> broken) {
  UnitType type = unit(name);
  sound = type.table;
  type.table.*entry = broken;
  const std::vector<Finding> findings = check_unit(type);
  const auto found = std::ranges::find(findings, check, &Finding::check);
  REQUIRE(found != findings.end());
  CHECK_MESSAGE(!found->passed, check, " missed a broken ", std::string(name));
  CHECK_FALSE(found->detail.empty());
}

TEST_CASE("wrong mathematics is caught") {
  check_caught("mean is the gradient of the log-normaliser", "bernoulli", &dbn_unit::mean,
               [](auto* tile, auto* field, auto* mean) {
                 sound.mean(tile, field, mean);
                 change_each(tile, mean, [](float& p) { p *= 0.998F; });
               });
  for (const char* name : {"spin", "gaussian", "softmax", "replicated-softmax"}) {
    check_caught("log-normaliser sums the support", name, &dbn_unit::log_normaliser,
                 [](auto* tile, auto* field, auto* totals) {
                   sound.log_normaliser(tile, field, totals);
                   totals[0] += 1e-4;
                 });
  }
  check_caught("log-normaliser sums the support", "binomial", &dbn_unit::energy, [](auto...) {});
  check_caught("mean_backward is a gradient", "softmax", &dbn_unit::mean_backward,
               unit("bernoulli").table.mean_backward);
  check_caught("mean_backward is a gradient", "gaussian", &dbn_unit::mean_backward,
               [](auto* tile, auto* field, auto* mean, auto* gradient, auto*) {
                 sound.mean_backward(tile, field, mean, gradient, tile->scratch);
               });
  check_caught("energy_gradient is a gradient", "gaussian", &dbn_unit::energy_gradient,
               [](auto* tile, auto* state, auto, auto* sums) {
                 sound.energy_gradient(tile, state, -1, sums);
               });
  check_caught("start gives the data's mean", "spin", &dbn_unit::start,
               unit("bernoulli").table.start);
}

TEST_CASE("wrong samplers are caught") {
  check_caught("sample moments", "truncated-relu", &dbn_unit::sample, unit("relu").table.sample);
  check_caught("sample moments", "gaussian", &dbn_unit::sample,
               [](auto* tile, auto*, auto* mean, auto*, auto* state) {
                 std::copy_n(mean, tile->rows * tile->stride, state);
               });
  check_caught("sample moments", "relu", &dbn_unit::sample, unit("bernoulli").table.sample);
  check_caught("samples lie in the support", "softmax", &dbn_unit::sample,
               unit("bernoulli").table.sample);
  check_caught("samples lie in the support", "spin", &dbn_unit::sample,
               unit("bernoulli").table.sample);
}

TEST_CASE("overflow is caught") {
  check_caught("extreme fields", "bernoulli", &dbn_unit::log_normaliser,
               [](auto* tile, auto* field, auto* totals) {
                 for (Index c = 0; c < tile->columns; ++c) {
                   totals[0] += std::log1p(std::exp(field[c]));
                 }
               });
  check_caught("start on constant columns", "bernoulli", &dbn_unit::start,
               [](auto* tile, auto* mean, auto*, auto* bias, auto*) {
                 for (Index c = 0; c < tile->columns; ++c) {
                   bias[c] = std::log(mean[c] / (1 - mean[c]));
                 }
               });
  check_caught("constrain", "gaussian", &dbn_unit::constrain, [](auto* tile, auto* parameters) {
    change_each(tile, parameters, [](float& value) { value /= 2; });
  });
}

TEST_CASE("broken rules of a tile are caught") {
  check_caught("mean in place", "bernoulli", &dbn_unit::mean,
               [](auto* tile, auto* field, auto* mean) {
                 change_each(tile, mean, [](float& value) { value = 0; });
                 sound.mean(tile, field, mean);
               });
  check_caught("padding is ignored", "truncated-relu", &dbn_unit::log_normaliser,
               [](auto* tile, auto* field, auto* totals) {
                 dbn_tile wider = *tile;
                 wider.columns = round_up(tile->columns, 16);
                 sound.log_normaliser(&wider, field, totals);
               });
  check_caught("padding is ignored", "bernoulli", &dbn_unit::mean,
               [](auto* tile, auto* field, auto* mean) {
                 sound.mean(tile, field, mean);
                 mean[tile->stride - 1] = 0;
               });
  check_caught("tile cuts change nothing", "gaussian", &dbn_unit::mean,
               [](auto* tile, auto* field, auto* mean) {
                 sound.mean(tile, field, mean);
                 mean[tile->columns - 1] += 1e-4F;
               });
  check_caught("tile cuts change nothing", "gaussian", &dbn_unit::energy_gradient,
               [](auto* tile, auto* state, auto scale, auto* sums) {
                 sound.energy_gradient(tile, state, scale / tile->rows, sums);
               });
}

}  // namespace
}  // namespace dbn::test
