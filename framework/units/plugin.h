/* The interface of a Deepbelief unit plugin. Plain C; a plugin needs nothing else.
 *
 * A unit type is a distribution over the state s of a group of neurons, given their field x:
 *
 *     p(s | x) = exp(x.s - U(s) - A(x))
 *
 * The host computes x (the bias plus the weighted states of the other side) and learns the bias.
 * U is the unit's own energy, which may have parameters of its own, and A its log-normaliser. An
 * RBM's energy is then  U(v) + U(h) - a.v - b.h - v'Wh.  Tempering and annealing scale x alone.
 *
 * Functions work on a tile of rows. They are re-entrant, allocate nothing and start no thread.
 * Structures only ever grow at the end, and `size` says how much of one its writer knew.
 */
#ifndef DBN_UNITS_PLUGIN_H
#define DBN_UNITS_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DBN_UNIT_ABI 1

/* The shape that every array of one call shares: value (r, c) is array[r * stride + c].
 * Rows start on a 64-byte line. A function may read and write a row up to the next multiple of 16
 * floats, parameters and their gradients too; what lies past `columns` is arbitrary and ignored. */
typedef struct dbn_tile {
  size_t size;
  ptrdiff_t rows, columns, stride;
  const float* parameters; /* parameter p of column c is parameters[p * parameter_stride + c] */
  ptrdiff_t parameter_stride;
  const double* options;   /* in the order of dbn_unit.options */
  const ptrdiff_t* groups; /* grouped units: group g is columns [groups[g], groups[g + 1]) */
  ptrdiff_t group_count;
  const float* counts; /* DBN_COUNTS: each row's total, such as a document's length; else NULL */
  float* scratch;      /* one more array of this shape, for the function's own use */
} dbn_tile;

/* Random numbers for one call of `sample`. Equal arguments give equal numbers. */
typedef struct dbn_random {
  size_t size;
  /* Fill an array of the tile's shape. Different values of `draw` are independent. */
  void (*uniform)(const struct dbn_random* self, ptrdiff_t draw, float* out); /* in (0, 1) */
  void (*normal)(const struct dbn_random* self, ptrdiff_t draw, float* out);
  /* Numbers [first, first + count) of an endless uniform sequence that belongs to one row of the
   * tile. `out` starts on a 64-byte line and has room for a multiple of 16 floats. */
  void (*sequence)(const struct dbn_random* self, ptrdiff_t row, ptrdiff_t first, ptrdiff_t count,
                   float* out);
} dbn_random;

typedef enum dbn_support {
  DBN_CONTINUOUS, /* any value in [lowest, highest]; either may be infinite */
  DBN_DISCRETE,   /* `levels` evenly spaced values from lowest to highest; data may lie between */
  DBN_ONE_HOT,    /* grouped: one 1 in each group */
  DBN_COUNTS      /* the row is one group of counts. Its total also scales the other side's bias */
} dbn_support;

enum dbn_flags {
  DBN_APPROXIMATE_MEAN = 1,    /* `mean` is only near the mean of `sample` */
  DBN_MEAN_RECONSTRUCTS = 2,   /* CD-1 may use a visible mean in place of a sample */
  DBN_BACKWARD_NEEDS_FIELD = 4 /* without it, `mean_backward` gets NULL as its field */
};

typedef struct dbn_traits {
  size_t size;
  int32_t support; /* a dbn_support */
  int32_t flags;   /* a sum of dbn_flags */
  int32_t levels;
  float lowest, highest;
  float rate_scale; /* multiplies the default learning rate of an RBM with these units */
} dbn_traits;

enum dbn_option_flags { DBN_WHOLE_NUMBER = 1 };

/* A number that a description may set:  units: {type: NAME, OPTION: VALUE}
 * Options lie in an array, so this structure alone never grows. */
typedef struct dbn_option {
  const char* name;
  const char* help;
  double fallback, lowest, highest;
  int32_t flags; /* a sum of dbn_option_flags */
} dbn_option;

typedef struct dbn_unit {
  size_t size; /* sizeof(dbn_unit) */
  int32_t abi; /* DBN_UNIT_ABI */
  const char* name;
  const char* summary;
  const dbn_option* options;
  ptrdiff_t option_count;
  const char* const* parameters; /* names of the parameters that each column has beside its bias */
  ptrdiff_t parameter_count;

  /* Fills in the traits, which come zeroed but for `size`. */
  void (*describe)(const double* options, dbn_traits* traits);
  /* Starts bias and parameters from each column's mean and variance in the data. One row. */
  void (*start)(const dbn_tile* tile, const float* mean, const float* variance, float* bias,
                float* parameters);
  /* mean = E[s | x] = dA/dx. `mean` may be the same array as `field`. */
  void (*mean)(const dbn_tile* tile, const float* field, float* mean);
  /* state ~ p(s | x). `mean` holds what the function above gave. */
  void (*sample)(const dbn_tile* tile, const float* field, const float* mean,
                 const dbn_random* random, float* state);
  /* Turns `gradient` from dL/dmean into dL/dx in place, and adds dL/dparameters, summed over the
   * rows, to `parameter_gradient`, which is laid out as the parameters are. */
  void (*mean_backward)(const dbn_tile* tile, const float* field, const float* mean,
                        float* gradient, float* parameter_gradient);

  /* Both or neither. Each adds its sum over a row's columns to totals[row]. */
  void (*energy)(const dbn_tile* tile, const float* state, double* totals);         /* U(s) */
  void (*log_normaliser)(const dbn_tile* tile, const float* field, double* totals); /* A(x) */

  /* Units with parameters: adds scale * dU/dparameters, summed over the rows. */
  void (*energy_gradient)(const dbn_tile* tile, const float* state, float scale,
                          float* parameter_gradient);
  /* Optional: brings parameters back into their range after an update. One row. */
  void (*constrain)(const dbn_tile* tile, float* parameters);

  /* Optional, for export: nodes in ONNX's text syntax, of opset 17, that compute `mean` from `x`.
   * Both are floats of [rows, columns], or [rows, groups, group size] for grouped units. Options
   * (scalars) and parameters (shaped like one row) are there under their own names. */
  const char* onnx_mean;
} dbn_unit;

/* The one symbol that a plugin exports. Its file is named after the unit: NAME.so */
__attribute__((visibility("default"))) const dbn_unit* dbn_unit_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
