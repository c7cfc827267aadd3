// s counts the words of a document of length n (Salakhutdinov and Hinton, 2009). A state is a
// sequence of words, so  U = 0,  A = n log sum e^x,  mean = n softmax(x).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "replicated-softmax/replicated-softmax.cpp"
#include <hwy/foreach_target.h>

#include <dbn/units/plugin_simd.hpp>

#include "binomial/distribution.hpp"
#include "softmax/group.hpp"

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

/// Reads one row's sequence of uniform numbers.
class Uniforms {
 public:
  Uniforms(const dbn_random* random, Index row) : random_(random), row_(row) {}

  float operator()() {
    if (used_ % block == 0) random_->sequence(random_, row_, used_, block, numbers_);
    return numbers_[used_++ % block];
  }

 private:
  static constexpr Index block = 128;
  alignas(64) float numbers_[block];
  const dbn_random* random_;
  Index row_, used_ = 0;
};

Group row_of(const dbn_tile* tile, Index row) {
  return {row * tile->stride, row * tile->stride + tile->columns};
}

/// Searches that run side by side, so that each hides the others' waiting.
constexpr Index batch = 8;

/// Each place starts `count` running sums, `step` apart. Moves it to the first of them that exceeds
/// a uniform share of the last.
HWY_INLINE void search(const float* sums, Index count, Index step, Uniforms& uniform,
                       Index* places) {
  float marks[batch];
  for (Index k = 0; k < batch; ++k) marks[k] = uniform() * sums[places[k] + (count - 1) * step];
  for (; count > 1; count -= count / 2) {
    const Index half = count / 2 * step;
    for (Index k = 0; k < batch; ++k) {
      places[k] += half * (sums[places[k] + half - step] <= marks[k]);
    }
  }
}

/// Draws word by word: a lane, then a word in that lane, so that the running sums are vector sums.
void draw_words(Group row, Index words, const float* mean, Uniforms& uniform, float* sums,
                float* state) {
  Floats running = all(0);
  Index depth = 0;
  for (Index at = row.begin; at < row.end; at += lanes, ++depth) {
    running = running + row.select(at, load(mean + at), all(0));
    store(running, sums + at);
    store(all(0), state + at);
  }
  float lane_sums[lanes];
  store(running, lane_sums);
  for (Index lane = 1; lane < lanes; ++lane) lane_sums[lane] += lane_sums[lane - 1];
  for (; words > 0; words -= batch) {
    Index places[batch] = {};
    search(lane_sums, lanes, 1, uniform, places);
    search(sums + row.begin, depth, lanes, uniform, places);
    for (Index k = 0; k < std::min(words, batch); ++k) ++state[row.begin + places[k]];
  }
}

/// Draws column by column: each takes a binomial share of the words that are left. The likeliest
/// comes last, so that no chance exceeds a half and rounding loses no word.
void draw_counts(Group row, double words, const float* mean, Uniforms& uniform, float* state) {
  const Index likeliest = std::max_element(mean + row.begin, mean + row.end) - mean;
  double mass = row.sum(mean);
  for (Index at = row.begin; at < row.end; ++at) {
    if (at == likeliest) continue;
    const double count = draw_binomial(words, mean[at] / mass, uniform);
    state[at] = count;
    words -= count;
    mass -= mean[at];
  }
  state[likeliest] = words;
}

void describe(const double*, dbn_traits* traits) {
  traits->support = DBN_COUNTS;
  traits->highest = INFINITY;
  traits->rate_scale = 0.1F;
}

void start(const dbn_tile* tile, const float* mean, const float*, float* bias, float*) {
  row_of(tile, 0).start(mean, bias);
}

void mean(const dbn_tile* tile, const float* field, float* mean) {
  for (Index r = 0; r < tile->rows; ++r) row_of(tile, r).mean(field, tile->counts[r], mean);
}

void sample(const dbn_tile* tile, const float*, const float* mean, const dbn_random* random,
            float* state) {
  // Past this the mean stands in for a draw, whose noise is a millionth of the total.
  constexpr double countless = 1e12;
  const double few = std::min(3.0 * static_cast<double>(tile->columns), 0x1p24);
  for (Index r = 0; r < tile->rows; ++r) {
    const Group row = row_of(tile, r);
    const double words = std::round(std::max(tile->counts[r], 0.0F));
    Uniforms uniform(random, r);
    if (words <= few) {
      draw_words(row, static_cast<Index>(words), mean, uniform, tile->scratch, state);
    } else if (words <= countless) {
      draw_counts(row, words, mean, uniform, state);
    } else {
      std::copy(mean + row.begin, mean + row.end, state + row.begin);
    }
  }
}

void mean_backward(const dbn_tile* tile, const float*, const float* mean, float* gradient, float*) {
  for (Index r = 0; r < tile->rows; ++r) row_of(tile, r).backward(mean, tile->counts[r], gradient);
}

void log_normaliser(const dbn_tile* tile, const float* field, double* totals) {
  for (Index r = 0; r < tile->rows; ++r) {
    totals[r] += tile->counts[r] * row_of(tile, r).log_sum_exp(field, tile->scratch);
  }
}

const dbn_unit* unit() {
  static constexpr dbn_unit table{
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "replicated-softmax",
      .summary = "the word counts of a document of known length",
      .describe = describe,
      .start = start,
      .mean = mean,
      .sample = sample,
      .mean_backward = mean_backward,
      .energy = zero_energy,
      .log_normaliser = log_normaliser,
  };
  return &table;
}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
DBN_EXPORT_UNIT(unit)
#endif
