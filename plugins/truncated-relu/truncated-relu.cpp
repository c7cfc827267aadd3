// s >= 0: a Gaussian of variance 1 around x, cut off at 0. With phi and Phi the standard normal
// density and distribution,  U = s^2 / 2,  A = log(Phi(x) / phi(x)),  mean = x + phi(x) / Phi(x).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "truncated-relu/truncated-relu.cpp"
#include <hwy/foreach_target.h>

#include <dbn/units/plugin_simd.hpp>

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

/// For a standard normal z beyond t >= 0, the terms of Laplace's continued fraction
///     hazard = density(t) / P(z > t) = t + excess,   excess = E[z - t] = 1 / (t + rest).
/// Fitting `rest` keeps every result below free of cancellation, however large t is.
struct Tail {
  Floats rest, excess, hazard;
};

HWY_INLINE Tail tail_beyond(Floats t) {
  const Floats y = all(3) / (t + all(3));
  const Floats rest = y * polynomial(y - all(0.5F), 1.06467462F, 0.741158545F, -0.572516501F,
                                     -0.802993178F, 0.92264992F, 0.918348312F, -1.7770344F,
                                     -0.799164295F, 2.73883796F, 0.339630961F, -2.20507193F);
  const Floats excess = all(1) / (t + rest);
  return {rest, excess, t + excess};
}

HWY_INLINE Floats density(Floats x) { return all(0.39894228F) * exp(all(-0.5F) * x * x); }

/// P(z > |x|): what the truncation cuts off when x > 0.
HWY_INLINE Floats cut_off(Floats x) { return density(x) / tail_beyond(Abs(x)).hazard; }

HWY_INLINE Floats mean_of(Floats x) {
  return IfThenElse(x > all(0), x + density(x) / (all(1) - cut_off(x)), tail_beyond(Abs(x)).excess);
}

/// The slope of the mean is the variance.
HWY_INLINE Floats times_slope(Floats gradient, Floats x, Floats mean) {
  return gradient * IfThenElse(x > all(0), NegMulAdd(mean, mean - x, all(1)),
                               mean * (tail_beyond(Abs(x)).rest - mean));
}

HWY_INLINE Floats energy_of(Floats s) { return all(0.5F) * s * s; }

HWY_INLINE Floats log_normaliser_of(Floats x) {
  constexpr float log_root_2_pi = 0.918938533F;
  return IfThenElse(x > all(0), energy_of(x) + all(log_root_2_pi) + log1p(Neg(cut_off(x))),
                    Neg(log(tail_beyond(Abs(x)).hazard)));
}

/// The s >= 0 with P(z > t + s) = share * P(z > t), by Newton's method on
///     F(s) = t s + s^2 / 2 + log(hazard(t + s) / hazard(t)) + log(share),  F' = hazard(t + s).
/// F'' lies between 0.64 and 1, so the root of a parabola starts within a tenth of the answer.
HWY_INLINE Floats distance_beyond(Floats t, Floats share) {
  const Floats drop = Abs(log(share)), first = tail_beyond(t).hazard;
  Floats s = (drop + drop) / (first + Sqrt(MulAdd(first, first, all(1.6F) * drop)));
  for (int step = 0; step < 2; ++step) {
    const Floats hazard = tail_beyond(t + s).hazard;
    s = s - (s * MulAdd(all(0.5F), s, t) + log(hazard / first) - drop) / hazard;
  }
  return s;
}

/// The state that is exceeded with probability u. For x > 0, it is measured from the peak at x.
HWY_INLINE Floats quantile(Floats x, Floats u) {
  const Floats cut = cut_off(x);
  const Floats above = NegMulAdd(u, cut, u), below = MulAdd(u, cut, all(1) - u);
  const Mask peaked = x > all(0);
  const Floats distance =
      distance_beyond(rectify(Neg(x)), IfThenElse(peaked, all(2) * Min(above, below), u));
  return rectify(IfThenElse(peaked, x + CopySign(distance, below - above), distance));
}

/// Inverts the mean by Newton's method. A column of zeros starts at a mean of 0.01.
HWY_INLINE Floats bias_for(Floats data_mean) {
  const Floats wanted = Max(data_mean, all(0.01F));
  Floats x = wanted - all(1) / wanted;
  for (int step = 0; step < 5; ++step) {
    const Floats mean = mean_of(x);
    x = x - (mean - wanted) / times_slope(all(1), x, mean);
  }
  return x;
}

void describe(const double*, dbn_traits* traits) {
  traits->support = DBN_CONTINUOUS;
  traits->flags = DBN_BACKWARD_NEEDS_FIELD;
  traits->highest = INFINITY;
  traits->rate_scale = 0.1F;
}

void start(const dbn_tile* tile, const float* mean, const float*, float* bias, float*) {
  map<bias_for>(tile, bias, mean);
}

void mean(const dbn_tile* tile, const float* field, float* mean) {
  map<mean_of>(tile, mean, field);
}

void sample(const dbn_tile* tile, const float* field, const float*, const dbn_random* random,
            float* state) {
  random->uniform(random, 0, tile->scratch);
  map<quantile>(tile, state, field, tile->scratch);
}

void mean_backward(const dbn_tile* tile, const float* field, const float* mean, float* gradient,
                   float*) {
  map<times_slope>(tile, gradient, gradient, field, mean);
}

void energy(const dbn_tile* tile, const float* state, double* totals) {
  sum_rows<energy_of>(tile, totals, state);
}

void log_normaliser(const dbn_tile* tile, const float* field, double* totals) {
  sum_rows<log_normaliser_of>(tile, totals, field);
}

// Below x = -2, 1 + erf loses its digits. There the mean is 1 / (t + 2 / (t + 3 / (t + 4 / d)))
// with t = -x, where d = t + 4.735 / d stands for the rest of the fraction. It is good to 1e-5.
constexpr const char* onnx_mean = R"(
  one = Constant<value_float = 1.0>()    two = Constant<value_float = 2.0>()
  three = Constant<value_float = 3.0>()  four = Constant<value_float = 4.0>()
  root_two = Constant<value_float = 1.41421356>()
  root_two_by_pi = Constant<value_float = 0.79788456>()
  rest = Constant<value_float = 4.735>()

  z = Div(x, root_two)  square = Mul(z, z)  exponent = Neg(square)  bell = Exp(exponent)
  erf = Erf(z)  mass = Add(one, erf)  ratio = Div(bell, mass)
  shift = Mul(root_two_by_pi, ratio)  bulk = Add(x, shift)

  t = Neg(x)  half = Div(t, two)  quarter = Mul(half, half)  under = Add(quarter, rest)
  root = Sqrt(under)  d = Add(half, root)
  q4 = Div(four, d)    d4 = Add(t, q4)
  q3 = Div(three, d4)  d3 = Add(t, q3)
  q2 = Div(two, d3)    d2 = Add(t, q2)
  tail = Div(one, d2)

  far = Greater(t, two)  mean = Where(far, tail, bulk)
)";

const dbn_unit* unit() {
  static constexpr dbn_unit table{
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "truncated-relu",
      .summary = "a Gaussian cut off below 0; like relu, with an exact energy",
      .describe = describe,
      .start = start,
      .mean = mean,
      .sample = sample,
      .mean_backward = mean_backward,
      .energy = energy,
      .log_normaliser = log_normaliser,
      .onnx_mean = onnx_mean,
  };
  return &table;
}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
DBN_EXPORT_UNIT(unit)
#endif
