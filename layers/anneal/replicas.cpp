#include <dbn/layers/anneal/replicas.hpp>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/layers/anneal/replicas.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::annealing::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr Index lanes = hn::MaxLanes(floats);
constexpr Index width = Replicas::count;
constexpr Index block_spins = 1024;

// A flip is taken if it costs less than T times an exponential number. One offer in 32 is refused
// whatever it costs, or flips that cost nothing would chase each other round for ever.
void draw_allowances(RandomKey key, const Tile& tile) {
  key.uniform(tile);
  for (Index c = 0; c < tile.columns; c += lanes) {
    const auto u = hn::Load(floats, tile.data + c) * hn::Set(floats, 32.0F / 31);
    const auto allowance = hn::IfThenElse(u < hn::Set(floats, 1), hn::Neg(hn::Log(floats, u)),
                                          hn::Set(floats, -HUGE_VALF));
    hn::Store(allowance, floats, tile.data + c);
  }
}

using Floats = decltype(hn::Zero(floats));
using Links = std::span<const SpinGlass::Link>;

HWY_INLINE Floats add_pull(const SpinGlass::Link& link, const float* spins, Floats sum) {
  return hn::MulAdd(hn::Set(floats, link.weight), hn::Load(floats, spins + link.spin * width), sum);
}

HWY_INLINE Floats sum_field(float bias, Links links, const float* spins) {
  Floats a = hn::Set(floats, bias), b = hn::Zero(floats), c = b, d = b;
  const SpinGlass::Link *link = links.data(), *end = link + links.size();
  for (; end - link >= 4; link += 4) {
    a = add_pull(link[0], spins, a);
    b = add_pull(link[1], spins, b);
    c = add_pull(link[2], spins, c);
    d = add_pull(link[3], spins, d);
  }
  for (; link < end; ++link) a = add_pull(*link, spins, a);
  return (a + b) + (c + d);
}

HWY_INLINE void spread_step(Floats step, Links links, float* fields) {
#pragma GCC unroll 4
  for (const SpinGlass::Link& link : links) {
    float* field = fields + link.spin * width;
    hn::Store(hn::MulAdd(hn::Set(floats, link.weight), step, hn::Load(floats, field)), floats,
              field);
  }
}

// Random numbers would cost more than all the rest, so the replicas of a block share them: each
// spin takes the next `width` from a ring whose length is coprime to `width`. No replica meets a
// number twice, and no two meet it at the same spin. Returns how many spins moved in some lane.
template <bool cached>
Index sweep_with(const SpinGlass& glass, RandomKey key, const float* temperatures, float* all_spins,
                 float* all_fields, double* energies) {
  HWY_ALIGN float ring[block_spins + width];
  HWY_ALIGN float changes[width] = {};
  const SpinGlass::Link* const links = glass.links.data();
  const Index* const starts = glass.starts.data();
  const double* const biases = glass.biases.data();
  Index moves = 0;
  for (Index begin = 0; begin < glass.size(); begin += block_spins) {
    const Index end = std::min(begin + block_spins, glass.size());
    const Index length = std::min((end - begin) * width, block_spins) + 1;
    draw_allowances(key, {ring, 1, length - 1 + width, length - 1 + width, begin});
    for (Index lane = 0; lane < width; lane += lanes) {
      float *const spins = all_spins + lane, *const fields = all_fields + lane;
      const auto temperature = hn::LoadU(floats, temperatures + lane);
      auto change = hn::Load(floats, changes + lane);
      for (Index i = begin, at = 0; i < end; ++i) {
        const auto allowed = temperature * hn::LoadU(floats, ring + at + lane);
        at += at + width < length ? width : width - length;
        const Links own(links + starts[i], links + starts[i + 1]);
        const auto field =
            cached ? hn::Load(floats, fields + i * width) : sum_field(biases[i], own, spins);
        const auto spin = hn::Load(floats, spins + i * width);
        const auto leap = hn::Set(floats, -2) * spin;
        const auto flips = leap * field < allowed;
        const bool moved = !hn::AllFalse(floats, flips);
        moves += moved ? 1 : 0;
        if (cached && !moved) continue;
        const auto step = hn::IfThenElseZero(flips, leap);
        hn::Store(spin + step, floats, spins + i * width);
        change = hn::MulAdd(step, field, change);
        if (cached) spread_step(step, own, fields);
      }
      hn::Store(change, floats, changes + lane);
    }
  }
  for (Index r = 0; r < width; ++r) energies[r] += changes[r];
  return moves * lanes / width;
}

Index sweep_lanes(bool cached, const SpinGlass& glass, RandomKey key, const float* temperatures,
                  float* spins, float* fields, double* energies) {
  return (cached ? sweep_with<true> : sweep_with<false>)(glass, key, temperatures, spins, fields,
                                                         energies);
}

void recompute_lanes(const SpinGlass& glass, const float* spins, float* fields, double* energies) {
  constexpr hn::ScalableTag<double> doubles;
  constexpr hn::Rebind<float, decltype(doubles)> narrow;
  for (Index lane = 0; lane < width; lane += hn::MaxLanes(doubles)) {
    const auto spin = [&](Index i) HWY_ATTR {
      return hn::PromoteTo(doubles, hn::Load(narrow, spins + i * width + lane));
    };
    auto twice = hn::Zero(doubles);
    for (Index i = 0; i < glass.size(); ++i) {
      const auto bias = hn::Set(doubles, glass.biases[i]);
      auto field = bias;
      for (Index k = glass.starts[i]; k < glass.starts[i + 1]; ++k) {
        field += hn::Set(doubles, glass.exact_weights[k]) * spin(glass.links[k].spin);
      }
      hn::Store(hn::DemoteTo(narrow, field), narrow, fields + i * width + lane);
      twice += spin(i) * (field + bias);
    }
    hn::StoreU(twice * hn::Set(doubles, 0.5), doubles, energies + lane);
  }
}

}  // namespace
}  // namespace dbn::annealing::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dbn::annealing {

HWY_EXPORT(sweep_lanes);
HWY_EXPORT(recompute_lanes);

Replicas::Replicas(const SpinGlass& glass, RandomKey key)
    : glass_(&glass), key_(key), spins_(glass.size() * count), fields_(spins_.size()) {
  (key / "start").uniform({spins_.data(), glass.size(), count, count});
  for (float& spin : spins_) spin = std::copysign(1.0F, spin - 0.5F);
  settle();
}

void Replicas::sweep() {
  constexpr Index sweeps_of_rounding = 256;
  constexpr double few_moves = 0.3, many_moves = 0.4;  // shares of the spins
  const Index moves =
      HWY_DYNAMIC_DISPATCH(sweep_lanes)(cached_, *glass_, key_ / sweeps_, temperatures.data(),
                                        spins_.data(), fields_.data(), energies_.data());
  note_record();
  const bool was_cached = cached_;
  cached_ = glass_->dense() || moves < (cached_ ? many_moves : few_moves) * glass_->size();
  if (++sweeps_ % sweeps_of_rounding == 0 || (cached_ && !was_cached)) settle();
}

Spins Replicas::spins(Index replica) const {
  Spins state(glass_->size());
  const float* from = spins_.data() + replica;
  for (Index i = 0; std::int8_t& spin : state) spin = static_cast<std::int8_t>(from[count * i++]);
  return state;
}

const Candidate& Replicas::settle() {
  HWY_DYNAMIC_DISPATCH(recompute_lanes)(*glass_, spins_.data(), fields_.data(), energies_.data());
  check_record();
  note_record();
  check_record();
  return best_;
}

void Replicas::note_record() {
  const auto lowest = std::ranges::min_element(energies_);
  if (*lowest < latest_.energy) latest_ = {*lowest, spins(lowest - energies_.begin())};
}

void Replicas::check_record() {
  if (latest_.spins.empty()) return;
  latest_.energy = glass_->energy(latest_.spins);
  if (latest_.energy < best_.energy) best_ = latest_;
  latest_ = {best_.energy};
}

}  // namespace dbn::annealing
#endif
