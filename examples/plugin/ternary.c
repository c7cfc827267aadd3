/* A unit with three states, -1, 0 and +1, where being active has a cost:
 *
 *     U(s) = cost |s|,   A(x) = log(1 + e^(x - cost) + e^(-x - cost))
 */
#include <dbn/units/plugin.h>
#include <math.h>

static const dbn_option options[] = {
    {.name = "cost",
     .help = "energy of an active state",
     .fallback = 1,
     .lowest = -10,
     .highest = 10},
};

typedef struct {
  double down, up; /* the chances of -1 and +1 */
  double log_normaliser;
} conditional;

static conditional given(const dbn_tile* tile, double x) {
  const double cost = tile->options[0];
  const double top = fmax(0, fabs(x) - cost); /* the largest exponent, taken out against overflow */
  const double down = exp(-x - cost - top), up = exp(x - cost - top);
  const double total = down + exp(-top) + up;
  return (conditional){down / total, up / total, top + log(total)};
}

/* Runs the statement that follows for each value of a tile: it lies in `row`, at index `at`. */
#define FOR_EACH(tile, row, at)                      \
  for (ptrdiff_t row = 0; row < (tile)->rows; ++row) \
    for (ptrdiff_t at = row * (tile)->stride; at < row * (tile)->stride + (tile)->columns; ++at)

static void describe(const double* values, dbn_traits* traits) {
  traits->support = DBN_DISCRETE;
  traits->flags = DBN_BACKWARD_NEEDS_FIELD;
  traits->levels = 3;
  traits->lowest = -1;
  traits->highest = 1;
  traits->rate_scale = 0.5F;
}

/* mean = m is a quadratic equation in e^x. */
static void start(const dbn_tile* tile, const float* mean, const float* variance, float* bias,
                  float* parameters) {
  FOR_EACH(tile, row, at) {
    const double m = fmin(fabs(mean[at]), 0.998), half = m * exp(tile->options[0]) / 2;
    bias[at] = copysign(log((half + sqrt(half * half + 1 - m * m)) / (1 - m)), mean[at]);
  }
}

static void mean(const dbn_tile* tile, const float* field, float* mean) {
  FOR_EACH(tile, row, at) {
    const conditional p = given(tile, field[at]);
    mean[at] = p.up - p.down;
  }
}

static void sample(const dbn_tile* tile, const float* field, const float* mean,
                   const dbn_random* random, float* state) {
  float* uniform = tile->scratch;
  random->uniform(random, 0, uniform);
  FOR_EACH(tile, row, at) {
    const conditional p = given(tile, field[at]);
    state[at] = (uniform[at] < p.up) - (1 - uniform[at] < p.down);
  }
}

/* The slope of the mean is the variance. */
static void mean_backward(const dbn_tile* tile, const float* field, const float* mean,
                          float* gradient, float* parameter_gradient) {
  FOR_EACH(tile, row, at) {
    const conditional p = given(tile, field[at]);
    gradient[at] *= p.up + p.down - mean[at] * mean[at];
  }
}

static void energy(const dbn_tile* tile, const float* state, double* totals) {
  FOR_EACH(tile, row, at) { totals[row] += tile->options[0] * fabs(state[at]); }
}

static void log_normaliser(const dbn_tile* tile, const float* field, double* totals) {
  FOR_EACH(tile, row, at) { totals[row] += given(tile, field[at]).log_normaliser; }
}

/* With A as above, P(+1) = sigmoid(x - cost - softplus(-x - cost)), and P(-1) mirrors it. */
static const char onnx_mean[] =
    "minus_x = Neg(x)  up = Sub(x, cost)  down = Sub(minus_x, cost)"
    "  not_up = Softplus(down)  odds_up = Sub(up, not_up)  p_up = Sigmoid(odds_up)"
    "  not_down = Softplus(up)  odds_down = Sub(down, not_down)  p_down = Sigmoid(odds_down)"
    "  mean = Sub(p_up, p_down)";

const dbn_unit* dbn_unit_plugin(void) {
  static const dbn_unit table = {
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "ternary",
      .summary = "-1, 0 or +1, with a cost for being active",
      .options = options,
      .option_count = sizeof options / sizeof *options,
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
