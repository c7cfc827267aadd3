#include <dbn/layers/anneal/replicas.hpp>

#include <algorithm>
#include <bit>

#include <dbn/layers/anneal/allowances.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dbn/layers/anneal/replicas.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dbn::annealing::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr hn::RebindToSigned<decltype(floats)> words;
constexpr Index lanes = hn::MaxLanes(floats);
constexpr Index width = Replicas::count;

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

// Of the many fields that a flip changes, only those of the replicas that took it are touched.
HWY_INLINE void add_rows(Floats step, const float* weights, Index stride, float* fields) {
  HWY_ALIGN float steps[lanes];
  hn::Store(step, floats, steps);
  unsigned moved = 0;
  for (Index r = 0; r < lanes; ++r) moved |= (steps[r] != 0 ? 1U : 0U) << r;
  for (; moved != 0; moved &= moved - 1) {
    const int r = std::countr_zero(moved);
    const auto scale = hn::Set(floats, steps[r]);
    float* const row = fields + r * stride;
#pragma GCC unroll 4
    for (Index c = 0; c < stride; c += lanes) {
      hn::Store(hn::MulAdd(hn::Load(floats, weights + c), scale, hn::Load(floats, row + c)), floats,
                row + c);
    }
  }
}

// Returns how many spins moved in some lane.
template <Fields mode>
Index sweep_with(const SpinGlass& glass, RandomKey key, const float* temperatures, float* all_spins,
                 float* all_fields, double* energies) {
  HWY_ALIGN float changes[width] = {};
  const SpinGlass::Link* const links = glass.links.data();
  const Index* const starts = glass.starts.data();
  const double* const biases = glass.biases.data();
  const auto rows = hn::Iota(words, 0) * hn::Set(words, static_cast<std::int32_t>(glass.stride));
  Index moves = 0;
  for (Index begin = 0; begin < glass.size(); begin += Allowances::block_spins) {
    const Index end = std::min(begin + Allowances::block_spins, glass.size());
    const Allowances allowances(key / begin, end - begin, width);
    for (Index lane = 0; lane < width; lane += lanes) {
      float* const spins = all_spins + lane;
      float* const fields = all_fields + lane * (mode == Fields::in_rows ? glass.stride : 1);
      const auto temperature = hn::LoadU(floats, temperatures + lane);
      auto change = hn::Load(floats, changes + lane);
      Allowances::Cursor cursor = allowances.cursor();
      for (Index i = begin; i < end; ++i) {
        const auto allowed =
            temperature * hn::LoadU(floats, allowances.data() + cursor.take() + lane);
        const Links own(links + starts[i], links + starts[i + 1]);
        const auto field = mode == Fields::summed ? sum_field(biases[i], own, spins)
                           : mode == Fields::kept ? hn::Load(floats, fields + i * width)
                                                  : hn::GatherIndex(floats, fields + i, rows);
        const auto spin = hn::Load(floats, spins + i * width);
        const auto leap = hn::Set(floats, -2) * spin;
        const auto flips = leap * field < allowed;
        const bool moved = !hn::AllFalse(floats, flips);
        moves += moved ? 1 : 0;
        if (mode != Fields::summed && !moved) continue;
        const auto step = hn::IfThenElseZero(flips, leap);
        hn::Store(spin + step, floats, spins + i * width);
        change = hn::MulAdd(step, field, change);
        if (mode == Fields::kept) spread_step(step, own, fields);
        if (mode == Fields::in_rows)
          add_rows(step, &glass.matrix[i * glass.stride], glass.stride, fields);
      }
      hn::Store(change, floats, changes + lane);
    }
  }
  for (Index r = 0; r < width; ++r) energies[r] += changes[r];
  return moves * lanes / width;
}

Index sweep_lanes(Fields mode, const SpinGlass& glass, RandomKey key, const float* temperatures,
                  float* spins, float* fields, double* energies) {
  const auto sweep = mode == Fields::summed ? sweep_with<Fields::summed>
                     : mode == Fields::kept ? sweep_with<Fields::kept>
                                            : sweep_with<Fields::in_rows>;
  return sweep(glass, key, temperatures, spins, fields, energies);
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
      HWY_ALIGN float found[hn::MaxLanes(doubles)];
      hn::Store(hn::DemoteTo(narrow, field), narrow, found);
      for (Index r = lane; const float value : found) fields[field_place(glass, r++, i)] = value;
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
    : glass_(&glass),
      key_(key),
      mode_(glass.matrix.empty() ? Fields::kept : Fields::in_rows),
      spins_(glass.size() * count),
      fields_(std::max(glass.size(), glass.stride) * count) {
  (key / "start").uniform({spins_.data(), glass.size(), count, count});
  for (float& spin : spins_) spin = std::copysign(1.0F, spin - 0.5F);
  settle();
}

void Replicas::sweep() {
  constexpr Index sweeps_of_rounding = 1024;
  constexpr double few_moves = 0.3, many_moves = 0.4;  // shares of the spins
  const Index moves =
      HWY_DYNAMIC_DISPATCH(sweep_lanes)(mode_, *glass_, key_ / sweeps_, temperatures.data(),
                                        spins_.data(), fields_.data(), energies_.data());
  note_record();
  const bool summed = mode_ == Fields::summed;
  if (!glass_->dense()) {
    mode_ =
        moves < (summed ? few_moves : many_moves) * glass_->size() ? Fields::kept : Fields::summed;
  }
  if (++sweeps_ % sweeps_of_rounding == 0 || (summed && mode_ == Fields::kept)) settle();
}

float Replicas::cost(Index replica, Index spin) const {
  return -2 * spins_[spin * count + replica] * fields_[field_place(*glass_, replica, spin)];
}

Spins Replicas::spins(Index replica) const {
  Spins state(glass_->size());
  const float* from = spins_.data() + replica;
  for (Index i = 0; std::int8_t& spin : state) spin = static_cast<std::int8_t>(from[count * i++]);
  return state;
}

void Replicas::set_spins(Index replica, const Spins& state) {
  for (Index i = 0; i < glass_->size(); ++i) spins_[i * count + replica] = state[i];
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
