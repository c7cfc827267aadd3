#include <dbn/layers/anneal/crowd.hpp>

#include <algorithm>
#include <utility>

#include <dbn/layers/anneal/allowances.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/layers/anneal/crowd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::annealing::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<std::int8_t> bytes;
constexpr Index lanes = hn::MaxLanes(bytes);
constexpr Index width = Crowd::count;

// Half of what a flip would cost, in quanta: -s times the field.
HWY_INLINE auto half_cost(const ByteGlass::Link* link, const ByteGlass::Link* end, std::int8_t base,
                          const std::int8_t* ups, Index spin) {
  auto field = hn::Set(bytes, base), more = hn::Zero(bytes);
  for (; end - link >= 2; link += 2) {
    field += hn::Load(bytes, ups + link[0].spin * width) & hn::Set(bytes, link[0].twice);
    more += hn::Load(bytes, ups + link[1].spin * width) & hn::Set(bytes, link[1].twice);
  }
  if (link < end) more += hn::Load(bytes, ups + link->spin * width) & hn::Set(bytes, link->twice);
  const auto up = hn::Load(bytes, ups + spin * width);
  return ((field + more) ^ up) - up;
}

// A whole number is below x if it is below ceil(x).
void round_allowances(const Allowances& allowances, float scale, std::int8_t* limits) {
  constexpr hn::ScalableTag<float> floats;
  constexpr hn::Rebind<std::int32_t, decltype(floats)> words;
  constexpr hn::Rebind<std::int8_t, decltype(floats)> narrow;
  for (Index at = 0; at < allowances.size(); at += hn::MaxLanes(floats)) {
    const auto limit = hn::Ceil(hn::Set(floats, scale) * hn::Load(floats, allowances.data() + at));
    const auto bounded = hn::Min(hn::Max(limit, hn::Set(floats, -128)), hn::Set(floats, 127));
    hn::StoreU(hn::DemoteTo(narrow, hn::ConvertTo(words, bounded)), narrow, limits + at);
  }
}

void sweep_bytes(const ByteGlass& glass, RandomKey key, float temperature, std::int8_t* all_ups) {
  const ByteGlass::Link* const links = glass.links.data();
  const Index* const starts = glass.glass.starts.data();
  const std::int8_t* const bases = glass.bases.data();
  for (Index begin = 0; begin < glass.glass.size(); begin += Allowances::block_spins) {
    const Index end = std::min(begin + Allowances::block_spins, glass.glass.size());
    const Allowances allowances(key / begin, end - begin, width);
    std::int8_t limits[Allowances::most];
    round_allowances(allowances, temperature / (2 * glass.quantum), limits);
    for (Index lane = 0; lane < width; lane += lanes) {
      std::int8_t* const ups = all_ups + lane;
      Allowances::Cursor cursor = allowances.cursor();
      for (Index i = begin; i < end; ++i) {
        const auto cost = half_cost(links + starts[i], links + starts[i + 1], bases[i], ups, i);
        const auto flips =
            hn::VecFromMask(bytes, cost < hn::LoadU(bytes, limits + cursor.take() + lane));
        hn::Store(hn::Load(bytes, ups + i * width) ^ flips, bytes, ups + i * width);
      }
    }
  }
}

// 2 E = sum_i s_i (field_i + bias_i)
void sum_energies(const ByteGlass& glass, const std::int8_t* ups, double* energies) {
  const ByteGlass::Link* const links = glass.links.data();
  const std::vector<Index>& starts = glass.glass.starts;
  std::array<std::int64_t, width> twice{};
  for (Index i = 0; i < glass.glass.size(); ++i) {
    HWY_ALIGN std::int8_t costs[width];
    for (Index lane = 0; lane < width; lane += lanes) {
      hn::Store(half_cost(links + starts[i], links + starts[i + 1], glass.bases[i], ups + lane, i),
                bytes, costs + lane);
    }
    const int bias = static_cast<int>(glass.glass.biases[i] / glass.quantum);
    for (Index r = 0; r < width; ++r) twice[r] += (ups[i * width + r] & 2 * bias) - bias - costs[r];
  }
  for (Index r = 0; r < width; ++r) energies[r] = glass.quantum * twice[r] / 2;
}

}  // namespace
}  // namespace dbn::annealing::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn::annealing {

HWY_EXPORT(sweep_bytes);
HWY_EXPORT(sum_energies);

std::optional<ByteGlass> ByteGlass::of(const SpinGlass& glass) {
  constexpr Index most_links_each = 64;
  constexpr double largest_field = 126;
  if (std::ssize(glass.links) > most_links_each * glass.size()) return std::nullopt;
  // Euclid's algorithm, which is exact in floating point too. The largest weight is at least 1.
  double quantum = 0;
  for (const std::vector<double>* weights : {&glass.biases, &glass.exact_weights}) {
    for (double weight : *weights) {
      while (weight != 0) quantum = std::exchange(weight, std::fmod(quantum, weight));
      if (quantum != 0 && std::abs(quantum) * largest_field < 1) return std::nullopt;
    }
  }
  ByteGlass bytes{glass, std::abs(quantum)};
  for (Index i = 0; i < glass.size(); ++i) {
    int base = static_cast<int>(glass.biases[i] / bytes.quantum), reach = std::abs(base);
    for (Index k = glass.starts[i]; k < glass.starts[i + 1] && reach <= largest_field; ++k) {
      const int weight = static_cast<int>(glass.exact_weights[k] / bytes.quantum);
      bytes.links.push_back({glass.links[k].spin, static_cast<std::int8_t>(2 * weight)});
      base -= weight;
      reach += std::abs(weight);
    }
    if (reach > largest_field) return std::nullopt;
    bytes.bases.push_back(static_cast<std::int8_t>(base));
  }
  return bytes;
}

Crowd::Crowd(const ByteGlass& bytes, RandomKey key)
    : bytes_(&bytes), key_(key), ups_(bytes.glass.size() * count) {
  const RandomKey start = key / "start";
  for (Index i = 0; i < bytes.glass.size(); ++i) {
    const std::uint64_t bits = (start / i).bits();
    for (Index r = 0; r < count; ++r) ups_[i * count + r] = (bits >> r & 1) != 0 ? -1 : 0;
  }
}

void Crowd::sweep(float temperature) {
  HWY_DYNAMIC_DISPATCH(sweep_bytes)(*bytes_, key_ / sweeps_++, temperature, ups_.data());
}

Spins Crowd::spins(Index replica) const {
  Spins state(bytes_->glass.size());
  for (Index i = 0; std::int8_t& spin : state) spin = ups_[count * i++ + replica] != 0 ? 1 : -1;
  return state;
}

std::array<double, Crowd::count> Crowd::energies() const {
  std::array<double, count> found{};
  HWY_DYNAMIC_DISPATCH(sum_energies)(*bytes_, ups_.data(), found.data());
  return found;
}

}  // namespace dbn::annealing
#endif
