// Narrow groups, several to a vector. Read once for each instruction set.
#if defined(DBN_SOFTMAX_PACK) == defined(HWY_TARGET_TOGGLE)
#ifdef DBN_SOFTMAX_PACK
#undef DBN_SOFTMAX_PACK
#else
#define DBN_SOFTMAX_PACK
#endif

#include <dbn/units/plugin_simd.hpp>

HWY_BEFORE_NAMESPACE();
namespace dbn::plugin::HWY_NAMESPACE {

/// As many whole groups as fit in one vector. Each lane reaches the members of its own group by
/// permutation, so a sum over every group costs as many steps as the widest has columns.
class Pack {
 public:
  /// Starts at `group`, and holds none if that is wider than a vector.
  HWY_INLINE Pack(const dbn_tile* tile, Index group) {
    const Index* edges = tile->groups + group;
    const Index padded_columns = (tile->columns + lanes - 1) / lanes * lanes;
    column_ = std::min(edges[0], padded_columns - lanes);
    int32_t first[lanes] = {}, last[lanes] = {};
    for (; group + size_ < tile->group_count && edges[size_ + 1] <= column_ + lanes; ++size_) {
      const Index begin = edges[size_] - column_, end = edges[size_ + 1] - column_;
      std::fill(first + begin, first + end, begin);
      std::fill(last + begin, last + end, end - 1);
      widest_ = std::max(widest_, end - begin);
    }
    first_ = LoadU(ints, first);
    last_ = LoadU(ints, last);
    inside_ = AndNot(lanes_below(edges[0] - column_), lanes_below(edges[size_] - column_));
  }

  Index size() const { return size_; }

  HWY_INLINE Floats get(const float* row) const { return load(row + column_); }
  HWY_INLINE void put(Floats values, float* row) const {
    store(IfThenElse(inside_, values, get(row)), row + column_);
  }

  /// Each lane gets the value of its group's first lane.
  HWY_INLINE Floats leader(Floats values) const { return pick(values, first_); }
  /// Keeps one lane of each group, and zeroes the rest.
  HWY_INLINE Floats once(Floats values) const {
    return IfThenElseZero(And(inside_, RebindMask(floats, Iota(ints, 0) == first_)), values);
  }

  HWY_INLINE Floats largest(Floats values) const {
    Floats top = leader(values);
    for (int k = 1; k < widest_; ++k) top = Max(top, pick(values, member(k)));
    return top;
  }

  HWY_INLINE Floats sum(Floats values) const { return sum_through(values, last_); }
  /// The sum over the lanes of the group that come before each lane.
  HWY_INLINE Floats sum_before(Floats values) const {
    return sum_through(values, Iota(ints, 0) - Set(ints, 1));
  }

 private:
  HWY_INLINE static Floats pick(Floats values, Ints from) {
    return TableLookupLanes(values, IndicesFromVec(floats, from));
  }

  HWY_INLINE Ints member(int k) const { return Min(first_ + Set(ints, k), last_); }

  HWY_INLINE Floats sum_through(Floats values, Ints last) const {
    Floats total = all(0);
    for (int k = 0; k < widest_; ++k) {
      const Mask past = RebindMask(floats, first_ + Set(ints, k) > last);
      total = total + IfThenZeroElse(past, pick(values, member(k)));
    }
    return total;
  }

  Ints first_, last_;  ///< for each lane, the first and last lane of its group
  Mask inside_;
  Index column_ = 0, size_ = 0, widest_ = 0;
};

}  // namespace dbn::plugin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
