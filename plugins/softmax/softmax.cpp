// s has one 1 in each group.  U = 0,  A = sum over groups of log sum e^x,  mean = softmax(x).
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "softmax/softmax.cpp"
#include <hwy/foreach_target.h>

#include <dbn/units/plugin_simd.hpp>

#include "softmax/group.hpp"
#include "softmax/pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

/// Calls narrow(pack, row's start, row) for groups that fit in a vector, else wide(group, row).
template <class Narrow, class Wide>
HWY_INLINE void each_group(const dbn_tile* tile, const Narrow& narrow, const Wide& wide) {
  for (Index g = 0; g < tile->group_count;) {
    const Pack pack(tile, g);
    for (Index r = 0; r < tile->rows; ++r) {
      const Index at = r * tile->stride;
      if (pack.size() > 0) {
        narrow(pack, at, r);
      } else {
        wide(Group{at + tile->groups[g], at + tile->groups[g + 1]}, r);
      }
    }
    g += std::max<Index>(pack.size(), 1);
  }
}

void describe(const double*, dbn_traits* traits) {
  traits->support = DBN_ONE_HOT;
  traits->flags = DBN_MEAN_RECONSTRUCTS;
  traits->highest = 1;
  traits->rate_scale = 1;
}

void start(const dbn_tile* tile, const float* mean, const float*, float* bias, float*) {
  for (Index g = 0; g < tile->group_count; ++g) {
    Group{tile->groups[g], tile->groups[g + 1]}.start(mean, bias);
  }
}

void mean(const dbn_tile* tile, const float* field, float* mean) {
  each_group(
      tile,
      [=](const Pack& pack, Index at, Index) HWY_ATTR {
        const Floats x = pack.get(field + at), weights = exp(x - pack.largest(x));
        pack.put(weights / pack.sum(weights), mean + at);
      },
      [=](Group group, Index) HWY_ATTR { group.mean(field, 1, mean); });
}

// The 1 goes where the running sum of the means passes a uniform share of their total.
void sample(const dbn_tile* tile, const float*, const float* mean, const dbn_random* random,
            float* state) {
  float* uniform = tile->scratch;
  random->uniform(random, 0, uniform);
  each_group(
      tile,
      [=](const Pack& pack, Index at, Index) HWY_ATTR {
        const Floats p = pack.get(mean + at), before = pack.sum_before(p);
        const Floats mark = pack.leader(pack.get(uniform + at)) * pack.sum(p);
        pack.put(IfThenElseZero(And(before <= mark, mark < before + p), all(1)), state + at);
      },
      [=](Group group, Index) HWY_ATTR {
        double left = uniform[group.begin] * group.sum(mean);
        Index chosen = group.begin;
        while (chosen + 1 < group.end && left >= mean[chosen]) left -= mean[chosen++];
        std::fill(state + group.begin, state + group.end, 0.0F);
        state[chosen] = 1;
      });
}

void mean_backward(const dbn_tile* tile, const float*, const float* mean, float* gradient, float*) {
  each_group(
      tile,
      [=](const Pack& pack, Index at, Index) HWY_ATTR {
        const Floats p = pack.get(mean + at), g = pack.get(gradient + at);
        pack.put(p * (g - pack.sum(g * p)), gradient + at);
      },
      [=](Group group, Index) HWY_ATTR { group.backward(mean, 1, gradient); });
}

void log_normaliser(const dbn_tile* tile, const float* field, double* totals) {
  each_group(
      tile,
      [=](const Pack& pack, Index at, Index row) HWY_ATTR {
        const Floats x = pack.get(field + at), top = pack.largest(x);
        Sum sum;
        sum.add(pack.once(top + log(pack.sum(exp(x - top)))));
        totals[row] += sum.value();
      },
      [=](Group group, Index row)
          HWY_ATTR { totals[row] += group.log_sum_exp(field, tile->scratch); });
}

const dbn_unit* unit() {
  static constexpr dbn_unit table{
      .size = sizeof(dbn_unit),
      .abi = DBN_UNIT_ABI,
      .name = "softmax",
      .summary = "one category out of each group of columns",
      .describe = describe,
      .start = start,
      .mean = mean,
      .sample = sample,
      .mean_backward = mean_backward,
      .energy = zero_energy,
      .log_normaliser = log_normaliser,
      .onnx_mean = "mean = Softmax<axis = -1>(x)",
  };
  return &table;
}

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
DBN_EXPORT_UNIT(unit)
#endif
