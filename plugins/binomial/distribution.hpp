#pragma once

#include <cmath>

// The binomial distribution for any number of trials, in double precision.
namespace dbn::plugin {

inline double log_factorial(double x) {
  int sign = 0;  // std::lgamma writes its sign to a global
  return lgamma_r(x + 1, &sign);
}

inline double log_choose(double n, double k) {
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

/// Walks up the distribution function from 0. Takes about n p steps.
inline double binomial_by_inversion(double n, double p, double uniform) {
  const double odds = p / (1 - p);
  double k = 0;
  for (double chance = std::exp(n * std::log1p(-p)); uniform > chance && k < n && chance > 0;) {
    uniform -= chance;
    chance *= odds * (n - k) / (k + 1);
    ++k;
  }
  return k;
}

/// Transformed rejection, for p <= 1/2 and n p >= 10: algorithm BTRS of Hörmann (1993).
template <class Uniform>
double binomial_by_rejection(double n, double p, Uniform& uniform) {
  const double spread = std::sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * spread;
  const double a = -0.0873 + 0.0248 * b + 0.01 * p;
  const double mode = std::floor((n + 1) * p);
  while (true) {
    const double u = uniform() - 0.5;
    const double v = uniform();
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / edge + b) * u + n * p + 0.5);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    const double hat = (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b);
    const double log_ratio =
        log_choose(n, k) - log_choose(n, mode) + (k - mode) * std::log(p / (1 - p));
    if (std::log(v * hat) <= log_ratio) return k;
  }
}

/// The successes in n trials of chance p <= 1/2, in a time that does not grow with n.
template <class Uniform>
double draw_binomial(double n, double p, Uniform& uniform) {
  return n * p >= 10 ? binomial_by_rejection(n, p, uniform)
                     : binomial_by_inversion(n, p, uniform());
}

}  // namespace dbn::plugin
