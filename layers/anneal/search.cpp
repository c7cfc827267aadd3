#include <dbn/layers/anneal/search.hpp>

#include <algorithm>
#include <numeric>

#include <dbn/compute/threads.hpp>

namespace dbn::annealing {

Search::Search(const SpinGlass& glass, Index groups, TemperatureRange range, RandomKey key,
               const std::optional<ByteGlass>& bytes)
    : glass_(glass), range_(range), key_(key / "trades"), ladder_(groups * Replicas::count) {
  std::iota(ladder_.begin(), ladder_.end(), 0);
  for (Index g = 0, rung = 0; g < groups; ++g) {
    if (bytes) crowds_.emplace_back(*bytes, key / "crowd" / g);
    for (float& temperature : groups_.emplace_back(glass, key / g).temperatures) {
      temperature = range.at(rung++, std::ssize(ladder_));
    }
  }
}

void Search::cool(Index begin, Index end, Index total) {
  parallel_jobs(std::ssize(groups_), [&](Index g) {
    for (Index sweep = begin; sweep < end; ++sweep) {
      if (crowds_.empty()) {
        groups_[g].temperatures.fill(range_.at(sweep, total));
        groups_[g].sweep();
      } else {
        crowds_[g].sweep(range_.at(sweep, total));
      }
    }
  });
}

void Search::temper(Index sweeps) {
  constexpr Index work_between_trades = 50'000;  // less would leave the threads mostly waiting
  const Index stride = std::min<Index>(divide_up(work_between_trades, glass_.work()), 8);
  for (Index left = sweeps; left > 0; left -= stride) {
    parallel_jobs(std::ssize(groups_), [&](Index g) {
      for (Index sweep = 0; sweep < std::min(stride, left); ++sweep) groups_[g].sweep();
    });
    trade_temperatures();
  }
}

// Even and odd pairs take turns. A trade has the odds exp((1/T_a - 1/T_b) (E_a - E_b)).
void Search::trade_temperatures() {
  const RandomKey key = key_ / trades_;
  for (Index rung = trades_++ % 2; rung + 1 < std::ssize(ladder_); rung += 2) {
    const auto [group_a, a] = std::div(ladder_[rung], Replicas::count);
    const auto [group_b, b] = std::div(ladder_[rung + 1], Replicas::count);
    float& warmer = groups_[group_a].temperatures[a];
    float& colder = groups_[group_b].temperatures[b];
    const double gap = groups_[group_a].energy(a) - groups_[group_b].energy(b);
    if ((key / rung).bits() * 0x1p-64 < std::exp((1.0 / warmer - 1.0 / colder) * gap)) {
      std::swap(warmer, colder);
      std::swap(ladder_[rung], ladder_[rung + 1]);
    }
  }
}

void Search::take_over_from_crowd(Index group) {
  const std::array<double, Crowd::count> energies = crowds_[group].energies();
  std::array<Index, Crowd::count> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index replica) { return energies[replica]; });
  for (Index r = 0; r < Replicas::count; ++r)
    groups_[group].set_spins(r, crowds_[group].spins(order[r]));
  groups_[group].settle();
}

Spins Search::finish() {
  constexpr Index quenching_sweeps = 4;
  std::vector<Candidate> candidates(groups_.size());
  parallel_jobs(std::ssize(groups_), [&](Index g) {
    if (!crowds_.empty()) take_over_from_crowd(g);
    groups_[g].temperatures.fill(0);
    for (Index sweep = 0; sweep < quenching_sweeps; ++sweep) groups_[g].sweep();
    Spins spins = groups_[g].settle().spins;
    for (Index r = 0; r < Replicas::count && !glass_.dense(); ++r) {
      glass_.adopt_patches(spins, groups_[g].spins(r));
    }
    candidates[g] = {glass_.energy(spins), std::move(spins)};
  });
  std::ranges::stable_sort(candidates, {}, &Candidate::energy);
  Spins& best = candidates.front().spins;
  for (std::size_t g = 1; g < candidates.size() && !glass_.dense(); ++g) {
    glass_.adopt_patches(best, candidates[g].spins);
  }
  glass_.descend(best);
  return best;
}

double Search::record() const {
  if (!crowds_.empty()) return std::ranges::min(crowds_.front().energies());
  return std::ranges::min_element(groups_, {}, &Replicas::record)->record();
}

Spins Search::spins_on(Index rung) const {
  return groups_[ladder_[rung] / Replicas::count].spins(ladder_[rung] % Replicas::count);
}

}  // namespace dbn::annealing
