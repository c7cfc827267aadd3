#include <dbn/compute/packing.hpp>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/compute/packing.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr hn::RebindToUnsigned<decltype(floats)> words;
constexpr Index lanes = hn::MaxLanes(floats);
using Vector = hn::Vec<decltype(floats)>;

// Lanes 0, 2, 4... and 1, 3, 5... of `low` followed by `high`.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Vector evens(Vector low, Vector /*high*/) { return low; }
HWY_INLINE Vector odds(Vector /*low*/, Vector high) { return high; }
#else
HWY_INLINE Vector evens(Vector low, Vector high) { return hn::ConcatEven(floats, high, low); }
HWY_INLINE Vector odds(Vector low, Vector high) { return hn::ConcatOdd(floats, high, low); }
#endif

// bf16 is the upper half of an f32, rounded to nearest.
HWY_INLINE Vector bf16_pairs(Vector first, Vector second) {
  const auto half = hn::Set(words, 0x8000);
  const auto low = hn::ShiftRight<16>(hn::BitCast(words, first) + half);
  const auto high = (hn::BitCast(words, second) + half) & hn::Set(words, 0xFFFF0000);
  return hn::BitCast(floats, low | high);
}

// Three views of a tile as a matrix of words. load(i, j) gives words (i, j...j + lanes).
struct Singles {
  Tile tile;
  Index rows = tile.rows, columns = tile.columns;
  HWY_INLINE Vector load(Index i, Index j) const { return hn::LoadU(floats, tile.row(i) + j); }
};

struct PairsAlongRow {
  Tile tile;
  Index rows = tile.rows, columns = divide_up(tile.columns, 2);
  HWY_INLINE Vector values(Index i, Index c) const {
    if (HWY_LIKELY(c + lanes <= tile.columns)) return hn::LoadU(floats, tile.row(i) + c);
    if (c >= tile.columns) return hn::Zero(floats);
    return hn::IfThenElseZero(hn::FirstN(floats, tile.columns - c),
                              hn::LoadU(floats, tile.row(i) + c));
  }
  HWY_INLINE Vector load(Index i, Index j) const {
    const Vector low = values(i, 2 * j), high = values(i, 2 * j + lanes);
    return bf16_pairs(evens(low, high), odds(low, high));
  }
};

struct PairsAlongColumn {
  Tile tile;
  Index rows = divide_up(tile.rows, 2), columns = tile.columns;
  HWY_INLINE Vector load(Index i, Index j) const {
    const float* first = tile.row(2 * i) + j;
    const bool paired = 2 * i + 1 < tile.rows;
    return bf16_pairs(hn::LoadU(floats, first),
                      paired ? hn::LoadU(floats, first + tile.stride) : hn::Zero(floats));
  }
};

// Writes no more than `count` lanes: the words beyond may belong to another thread.
HWY_INLINE void store_first(Vector vector, Index count, float* out) {
  if (HWY_LIKELY(count >= lanes)) {
    hn::StoreU(vector, floats, out);
  } else {
    HWY_ALIGN float whole[lanes];
    hn::Store(vector, floats, whole);
    hn::SafeCopyN(count, floats, whole, out);
  }
}

// Separating even from odd lanes log2(lanes) times transposes a square block.
HWY_INLINE void transpose(Vector (&block)[lanes]) {
#pragma GCC unroll 4
  for (Index round = 1; round < lanes; round *= 2) {
    Vector next[lanes];
#pragma GCC unroll 8
    for (Index k = 0; k < lanes / 2; ++k) {
      next[k] = evens(block[2 * k], block[2 * k + 1]);
      next[k + lanes / 2] = odds(block[2 * k], block[2 * k + 1]);
    }
#pragma GCC unroll 16
    for (Index k = 0; k < lanes; ++k) block[k] = next[k];
  }
}

template <class View>
void write_straight(const View view, float* out, Index stride) {
  for (Index i = 0; i < view.rows; ++i) {
    for (Index j = 0; j < view.columns; j += lanes) {
      store_first(view.load(i, j), view.columns - j, out + i * stride + j);
    }
  }
}

template <class View>
void write_transposed(const View view, float* out, Index stride) {
  for (Index j = 0; j < view.columns; j += lanes) {
    for (Index i = 0; i < view.rows; i += lanes) {
      Vector block[lanes];
#pragma GCC unroll 16
      for (Index k = 0; k < lanes; ++k) block[k] = view.load(std::min(i + k, view.rows - 1), j);
      transpose(block);
#pragma GCC unroll 16
      for (Index k = 0; k < lanes; ++k) {
        if (j + k < view.columns) store_first(block[k], view.rows - i, out + (j + k) * stride + i);
      }
    }
  }
}

template <class View>
void write(const View& view, bool transposed, float* out, Index stride) {
  transposed ? write_transposed(view, out, stride) : write_straight(view, out, stride);
}

void pack_tile(const Tile& tile, Packing packing, float* out, Index stride) {
  if (packing.precision == Precision::f32) {
    write(Singles{tile}, packing.transposed, out, stride);
  } else if (packing.pairing == Pairing::along_row) {
    write(PairsAlongRow{tile}, packing.transposed, out, stride);
  } else {
    write(PairsAlongColumn{tile}, packing.transposed, out, stride);
  }
}

}  // namespace
}  // namespace dbn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn {

HWY_EXPORT(pack_tile);

void pack(const Tile& tile, Packing packing, float* words, Index stride) {
  HWY_DYNAMIC_DISPATCH(pack_tile)(tile, packing, words, stride);
}

}  // namespace dbn
#endif
