// The softmax of one group of columns in one row, for `softmax` and `replicated-softmax`.
// Read once for each instruction set.
#if defined(DBN_SOFTMAX_GROUP) == defined(HWY_TARGET_TOGGLE)
#ifdef DBN_SOFTMAX_GROUP
#undef DBN_SOFTMAX_GROUP
#else
#define DBN_SOFTMAX_GROUP
#endif

#include <dbn/units/plugin_simd.hpp>

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

/// Places [begin, end) in the arrays of a tile. Loops go over the aligned vectors that cover them,
/// which stay inside the padded row, and leave the other lanes as they are.
struct Group {
  Index begin, end;

  HWY_INLINE Index first_vector() const { return begin / lanes * lanes; }

  /// `values` in the group's lanes of the vector at `at`, and `others` elsewhere.
  HWY_INLINE Floats select(Index at, Floats values, Floats others) const {
    if (at >= begin && at + lanes <= end) return values;
    return IfThenElse(AndNot(lanes_below(begin - at), lanes_below(end - at)), values, others);
  }

  HWY_INLINE void put(Index at, Floats values, float* array) const {
    store(select(at, values, load(array + at)), array + at);
  }

  HWY_INLINE float largest(const float* array) const {
    Floats top = all(-INFINITY);
    for (Index at = first_vector(); at < end; at += lanes) {
      top = Max(top, select(at, load(array + at), top));
    }
    return GetLane(MaxOfLanes(floats, top));
  }

  HWY_INLINE double sum(const float* array) const {
    Sum total;
    for (Index at = first_vector(); at < end; at += lanes) {
      total.add(select(at, load(array + at), all(0)));
    }
    return total.value();
  }

  /// out = e^(x - top). Returns its sum.
  HWY_INLINE double exponentiate(const float* field, float top, float* out) const {
    Sum total;
    for (Index at = first_vector(); at < end; at += lanes) {
      const Floats weights = exp(load(field + at) - all(top));
      put(at, weights, out);
      total.add(select(at, weights, all(0)));
    }
    return total.value();
  }

  /// mean = count * softmax(x)
  HWY_INLINE void mean(const float* field, float count, float* mean) const {
    const Floats scale = all(count / exponentiate(field, largest(field), mean));
    for (Index at = first_vector(); at < end; at += lanes) put(at, load(mean + at) * scale, mean);
  }

  /// dL/dx = mean * (g - g.mean / count)
  HWY_INLINE void backward(const float* mean, float count, float* gradient) const {
    Sum dot;
    for (Index at = first_vector(); at < end; at += lanes) {
      dot.add(select(at, load(gradient + at) * load(mean + at), all(0)));
    }
    const Floats average = all(count == 0 ? 0 : dot.value() / count);
    for (Index at = first_vector(); at < end; at += lanes) {
      put(at, load(mean + at) * (load(gradient + at) - average), gradient);
    }
  }

  HWY_INLINE double log_sum_exp(const float* field, float* scratch) const {
    const float top = largest(field);
    return top + std::log(exponentiate(field, top, scratch));
  }

  /// bias = log of each column's share. One never seen gets a thousandth of an even share.
  void start(const float* data_mean, float* bias) const {
    const double total = sum(data_mean), least = 0.001 / static_cast<double>(end - begin);
    for (Index c = begin; c < end; ++c) bias[c] = std::log(std::fmax(data_mean[c] / total, least));
  }
};

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
