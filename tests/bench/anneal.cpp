// anneal [SECONDS] [PROBLEM]: the time that the annealer and a scalar one need to reach one energy.
//
// The scalar solver is restarted for SECONDS (3) at each of several run lengths. The target is the
// lowest energy that it reached five times at one length. A solver's figure is its time divided by
// the runs that reached the target, at the length that suits it best. Both get the same couplings
// and temperatures. The annealer runs one group of replicas on each thread.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <set>

#include <dbn/compute/threads.hpp>
#include <dbn/layers/anneal/search.hpp>

namespace {

using dbn::Index;
using dbn::Problem;
using dbn::ProblemFormat;
using dbn::ProblemTerm;
using namespace dbn::annealing;

/// The baseline, after Isakov, Zintchenko, Rønnow and Troyer (2015): Metropolis sweeps in a fixed
/// order, fields that change only when a flip is taken, and thresholds that are drawn ahead of
/// time. A refused flip costs two products and a comparison.
class ScalarAnnealer {
 public:
  explicit ScalarAnnealer(const SpinGlass& glass)
      : glass_(glass), allowances_(offsets + glass.size()) {
    std::exponential_distribution<float> exponential;
    for (float& allowance : allowances_) allowance = exponential(engine_);
  }

  Spins run(TemperatureRange range, Index sweeps) {
    Spins best(glass_.size());
    for (std::int8_t& spin : best) spin = engine_() % 2 == 0 ? 1 : -1;
    spins_.assign(best.begin(), best.end());
    fields_.clear();
    for (Index i = 0; i < glass_.size(); ++i) fields_.push_back(glass_.field(best, i));
    std::vector<float> lowest = spins_;
    double energy = 0, record = 0;
    for (Index step = 0; step < sweeps; ++step) {
      energy += sweep(range.at(step, sweeps));
      if (energy >= record) continue;
      record = energy;
      lowest = spins_;
    }
    best.assign(lowest.begin(), lowest.end());
    glass_.descend(best);
    return best;
  }

 private:
  static constexpr Index offsets = 1 << 16;

  float sweep(float temperature) {
    const float* allowances = allowances_.data() + engine_() % offsets;
    const float limit = -temperature / 2;
    float* const spins = spins_.data();
    float* const fields = fields_.data();
    float change = 0;
    for (Index i = 0, size = glass_.size(); i < size; ++i) {
      if (spins[i] * fields[i] <= limit * allowances[i]) continue;
      const float step = -2 * spins[i];
      spins[i] = -spins[i];
      change += step * fields[i];
      if (glass_.matrix.empty()) {
#pragma GCC unroll 4
        for (const SpinGlass::Link& link : glass_.links_of(i))
          fields[link.spin] += step * link.weight;
      } else {
        const float* const row = &glass_.matrix[i * glass_.stride];
#pragma GCC unroll 8
        for (Index j = 0; j < size; ++j) fields[j] += step * row[j];
      }
    }
    return change;
  }

  const SpinGlass& glass_;
  std::mt19937_64 engine_;
  std::vector<float> allowances_, spins_, fields_;
};

std::mt19937 dice;

double random_sign() { return dice() % 2 == 0 ? 1 : -1; }

Problem lattice(Index side, Index dimensions, bool gaussian) {
  std::normal_distribution<double> normal;
  const auto size = static_cast<Index>(std::pow(side, dimensions));
  std::vector<ProblemTerm> terms;
  for (Index i = 0; i < size; ++i) {
    for (Index stride = 1; stride < size; stride *= side) {
      const Index next = i / stride % side == side - 1 ? i - (side - 1) * stride : i + stride;
      terms.push_back({i, next, gaussian ? normal(dice) : random_sign()});
    }
  }
  return {ProblemFormat::ising, terms};
}

Problem random_cut(Index vertices, std::size_t edges) {
  std::set<std::pair<Index, Index>> chosen;
  while (chosen.size() < edges) {
    const Index i = dice() % vertices, j = dice() % vertices;
    if (i < j) chosen.emplace(i, j);
  }
  std::vector<ProblemTerm> terms;
  for (const auto& [i, j] : chosen) terms.push_back({i, j, 1});
  return {ProblemFormat::maxcut, terms};
}

Problem dense_glass(Index size) {
  std::vector<ProblemTerm> terms;
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) terms.push_back({i, j, random_sign()});
  }
  return {ProblemFormat::ising, terms};
}

// The largest set of vertices without an edge between them.
Problem independent_set(Index vertices, std::size_t edges) {
  std::vector<ProblemTerm> terms = random_cut(vertices, edges).terms();
  for (Index i = 0; i < vertices; ++i) terms.push_back({i, i, -1});
  return {ProblemFormat::qubo, terms};
}

struct Restarts {
  Index sweeps = 0;
  double seconds = 0;
  std::vector<double> energies;  ///< rising

  Index hits(double target) const {
    return std::ranges::upper_bound(energies, target + 1e-9) - energies.begin();
  }
};

constexpr Index fewest_hits = 5, enough_hits = 30;

// Runs grow longer until few fit into the time, or most of them reach the target.
std::vector<Restarts> restart(const SpinGlass& glass, double seconds, double target,
                              dbn::FunctionRef<Spins(Index)> run) {
  using Clock = std::chrono::steady_clock;
  std::vector<Restarts> all;
  for (Index sweeps = 100;; sweeps *= 3) {
    Restarts& restarts = all.emplace_back(Restarts{sweeps});
    while (restarts.seconds < seconds && restarts.hits(target) < enough_hits) {
      const auto start = Clock::now();
      const Spins spins = run(sweeps);
      restarts.seconds += std::chrono::duration<double>(Clock::now() - start).count();
      restarts.energies.push_back(glass.energy(spins));
      std::ranges::sort(restarts.energies);
    }
    const Index runs = std::ssize(restarts.energies);
    if (runs < 3 * fewest_hits || 2 * restarts.hits(target) > runs) return all;
  }
}

/// Seconds, and the run length that gave them.
std::pair<double, Index> time_to(double target, const std::vector<Restarts>& all) {
  std::pair<double, Index> best{HUGE_VAL, 0};
  for (const Restarts& one : all) {
    const Index hits = one.hits(target);
    if (hits >= fewest_hits) best = std::min(best, {one.seconds / hits, one.sweeps});
  }
  return best;
}

void compare(std::string_view name, const Problem& problem, double seconds) {
  const SpinGlass glass(problem);
  const TemperatureRange range = choose_temperatures(glass, dbn::RandomKey(0));
  ScalarAnnealer baseline(glass);
  const auto scalar =
      restart(glass, seconds, -HUGE_VAL, [&](Index sweeps) { return baseline.run(range, sweeps); });
  double target = HUGE_VAL;
  for (const Restarts& one : scalar) {
    if (std::ssize(one.energies) >= fewest_hits) {
      target = std::min(target, one.energies[fewest_hits - 1]);
    }
  }
  const auto [scalar_time, scalar_sweeps] = time_to(target, scalar);
  fmt::print("{:<10} energy {:<9.6g} scalar {:.1f} ms ({} sweeps)", name,
             glass.offset + glass.unit * target, 1000 * scalar_time, scalar_sweeps);
  const std::optional<ByteGlass> bytes = ByteGlass::of(glass);
  for (const Index threads : {1, 2}) {
    const auto run = [&](Index sweeps) {
      Search search(glass, threads, range, dbn::RandomKey(dice()), bytes);
      search.cool(0, sweeps, sweeps);
      return search.finish();
    };
    dbn::with_threads(threads, [&] {
      const auto [time, sweeps] = time_to(target, restart(glass, 2 * seconds, target, run));
      fmt::print(" | threads {}: {:.1f} ms ({}), {:.1f}x", threads, 1000 * time, sweeps,
                 scalar_time / time);
    });
  }
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

int main(int count, char** arguments) try {
  const double seconds = count > 1 ? std::stod(arguments[1]) : 3;
  const std::pair<std::string_view, Problem> problems[] = {{"torus", lattice(45, 2, false)},
                                                           {"cube", lattice(10, 3, true)},
                                                           {"sparse-cut", random_cut(2000, 6000)},
                                                           {"cut", random_cut(2000, 19'990)},
                                                           {"dense", dense_glass(800)},
                                                           {"set", independent_set(2000, 16'000)}};
  for (const auto& [name, problem] : problems) {
    if (count < 3 || name == arguments[2]) compare(name, problem, seconds);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
