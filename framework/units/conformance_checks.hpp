#pragma once

#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include <dbn/units/conformance.hpp>
#include <dbn/units/unit_probe.hpp>

// The parts of check_unit().
namespace dbn::conformance {

/// The error allowed in a function of floats, relative to 1 + its size: a few operations' rounding.
inline constexpr double noise = 16 * std::numeric_limits<float>::epsilon();

/// A reference value, and a bound on its own error.
struct Estimate {
  double value = 0, error = 0;
};

inline Estimate rounded(double value) { return {value, noise * (1 + std::abs(value))}; }

/// Gathers the comparisons of one check, and keeps the first that fails.
class Tally {
 public:
  explicit Tally(std::string check) : finding_{std::move(check), true} {}

  /// Says where the comparisons that follow are made.
  void at_field(float field);
  void near(std::string_view what, double actual, Estimate expected);
  /// `what` should be `wanted`, and is `actual`.
  void require(bool holds, std::string_view what, double actual, std::string_view wanted);
  void finite(std::string_view what, const Tensor& values);
  void fail(std::string detail);
  void skip(std::string reason);

  Finding finding() const;

 private:
  Finding finding_;
  std::string place_;
  double worst_ = 0;  ///< error / tolerance
};

/// A unit, and a tile of fields to try it on.
struct Case {
  UnitProbe probe;
  Tensor field;
};

// Each of these takes one row of one group.
void mean_is_gradient(const Case& site, Tally& tally);
void normaliser_sums_support(const Case& site, Tally& tally);
void sample_moments(const Case& site, Tally& tally);
void backward_is_gradient(const Case& site, Tally& tally);
void energy_gradient(const Case& site, Tally& tally);
void start_gives_mean(const Case& site, Tally& tally);

// Each of these takes a whole tile.
void samples_in_support(const Case& tile, Tally& tally);
void extreme_fields(const Case& tile, Tally& tally);
void constant_columns(const Case& tile, Tally& tally);
void constraints(const Case& tile, Tally& tally);
void mean_in_place(const Case& tile, Tally& tally);
void padding_is_ignored(const Case& tile, Tally& tally);
void cuts_change_nothing(const Case& tile, Tally& tally);

}  // namespace dbn::conformance
