#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/error.hpp>
#include <dbn/units/conformance_checks.hpp>

namespace dbn {
namespace conformance {

void Tally::at_field(float field) { place_ = fmt::format(", where the field is {:g}", field); }

void Tally::near(std::string_view what, double actual, Estimate expected) {
  const double error = std::abs(actual - expected.value);
  if (!std::isfinite(error) || !(error <= expected.error)) {
    require(false, what, actual, fmt::format("{:.7g} +- {:.2g}", expected.value, expected.error));
  } else if (error > 0) {
    worst_ = std::max(worst_, error / expected.error);
  }
}

void Tally::require(bool holds, std::string_view what, double actual, std::string_view wanted) {
  if (!holds) fail(fmt::format("{}: expected {}, got {:.7g}{}", what, wanted, actual, place_));
}

void Tally::finite(std::string_view what, const Tensor& values) {
  for (const float value : values.values) {
    require(std::isfinite(value), what, value, "a finite number");
  }
}

void Tally::fail(std::string detail) {
  if (finding_.passed) finding_ = {finding_.check, false, false, std::move(detail)};
}

void Tally::skip(std::string reason) { finding_ = {finding_.check, true, true, std::move(reason)}; }

Finding Tally::finding() const {
  if (!finding_.detail.empty() || worst_ == 0) return finding_;
  return {finding_.check, true, false,
          fmt::format("worst error is {:.0f}% of the tolerance", std::ceil(100 * worst_))};
}

namespace {

/// Widths on both sides of a vector's, and a row that ends inside a vector.
std::vector<Index> group_widths(const UnitType& type) {
  if (type.counts()) return {19};
  if (type.grouped()) return {2, 3, 5, 1, 4, 2, 19, 3, 16, 40, 9, 2};
  std::vector<Index> single_columns(19, 1);
  return single_columns;
}

/// Fields lie in (-3, 3), at odd sixteenths, so that no finite difference steps over a kink at 0.
Case whole_tile(const UnitType& type) {
  UnitProbe probe(type, group_widths(type));
  if (type.counts()) probe.counts = {3, 0, 1, 40, 5000};
  for (Index at = 0; float& value : probe.parameters.values) value += (at++ * 5 % 9 - 4) / 8.0;
  probe.parameters = probe.constrained(probe.parameters);
  Tensor field(5, probe.columns());
  for (Index at = 0; float& x : field.values) x = (at++ * 29 % 48 - 23.5) / 8;
  return {probe, field};
}

/// Each group by itself, in the first row; for counts, each row.
std::vector<Case> sites_of(const Case& tile) {
  const UnitProbe& probe = tile.probe;
  std::vector<Case> sites;
  for (Index r = 0; r < (probe.type.counts() ? tile.field.rows : 1); ++r) {
    for (Index g = 0; g < probe.group_count(); ++g) {
      Case site{probe.part(0, g, g + 1), Tensor(1, probe.groups[g + 1] - probe.groups[g])};
      site.probe.counts = {probe.count(r)};
      std::copy_n(tile.field.row(r).begin() + probe.groups[g], site.field.columns,
                  site.field.values.begin());
      sites.push_back(std::move(site));
    }
  }
  return sites;
}

struct Check {
  const char* name;
  void (*run)(const Case&, Tally&);
  bool by_site = false;
};

constexpr Check checks[] = {
    {"mean is the gradient of the log-normaliser", mean_is_gradient, true},
    {"log-normaliser sums the support", normaliser_sums_support, true},
    {"sample moments", sample_moments, true},
    {"samples lie in the support", samples_in_support},
    {"mean_backward is a gradient", backward_is_gradient, true},
    {"energy_gradient is a gradient", energy_gradient, true},
    {"start gives the data's mean", start_gives_mean, true},
    {"start on constant columns", constant_columns},
    {"constrain", constraints},
    {"extreme fields", extreme_fields},
    {"mean in place", mean_in_place},
    {"padding is ignored", padding_is_ignored},
    {"tile cuts change nothing", cuts_change_nothing},
};

Finding run(const Check& check, const UnitType& type) {
  Tally tally(check.name);
  try {
    const Case tile = whole_tile(type);
    for (const Case& one : check.by_site ? sites_of(tile) : std::vector{tile}) {
      check.run(one, tally);
    }
  } catch (const Error& error) {
    tally.fail(error.what());
  }
  return tally.finding();
}

}  // namespace
}  // namespace conformance

std::vector<Finding> check_unit(const UnitType& type) {
  std::vector<Finding> findings;
  for (const auto& check : conformance::checks) findings.push_back(conformance::run(check, type));
  return findings;
}

}  // namespace dbn
