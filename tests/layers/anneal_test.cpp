#include <dbn/compute/threads.hpp>
#include <dbn/layers/anneal/search.hpp>

#include "support/models.hpp"

namespace dbn::test {
namespace {

constexpr std::array problem_formats{ProblemFormat::qubo, ProblemFormat::ising,
                                     ProblemFormat::maxcut};

Problem random_problem(ProblemFormat format, Index size, double density, unsigned seed,
                       double scale = 1) {
  Dice dice(seed);
  std::vector<ProblemTerm> terms;
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      if (i == j || dice.uniform() < density) terms.push_back({i, j, scale * dice.normal()});
    }
  }
  return {format, terms};
}

// The energy of each state, whose bit i is variable i. It is built up one variable at a time.
std::vector<double> all_energies(const Problem& problem) {
  const ProblemFormat format = problem.format();
  const Index size = problem.variables();
  const auto value = [&](Index bit) { return format == ProblemFormat::ising ? 2 * bit - 1 : bit; };
  const auto factor = [&](bool diagonal, Index a, Index b) -> double {
    if (format == ProblemFormat::maxcut) return diagonal ? 0 : -(a ^ b);
    return diagonal ? value(a) : value(a) * value(b);
  };
  std::vector<double> energies{0};
  for (Index i = 0; i < size; ++i) {
    std::vector<double> weights(i + 1), grown;
    for (const ProblemTerm& term : problem.terms()) {
      if (std::max(term.i, term.j) == i) weights[std::min(term.i, term.j)] += term.weight;
    }
    for (const Index bit : {0, 1}) {
      std::vector<double> added{weights[i] * factor(true, bit, bit)};
      for (Index j = 0; j < i; ++j) {
        const double off = weights[j] * factor(false, bit, 0),
                     on = weights[j] * factor(false, bit, 1);
        for (Index s = 0; s < Index{1} << j; ++s) {
          added.push_back(added[s] + on);
          added[s] += off;
        }
      }
      for (std::size_t s = 0; s < added.size(); ++s) grown.push_back(energies[s] + added[s]);
    }
    energies = std::move(grown);
  }
  return energies;
}

double lowest_energy(const Problem& problem) { return std::ranges::min(all_energies(problem)); }

Index state_number(const annealing::SpinGlass& glass, const annealing::Spins& spins) {
  Index number = 0;
  for (Index i = 0; i < glass.size(); ++i) number |= Index{spins[i] > 0} << glass.variables[i];
  return number;
}

// The total variation distance of counted states from the Boltzmann distribution.
double distance_from_boltzmann(const std::vector<double>& counts, std::vector<double> energies,
                               double temperature) {
  double z = 0, draws = 0, distance = 0;
  for (double& energy : energies) z += energy = std::exp(-energy / temperature);
  for (const double count : counts) draws += count;
  for (std::size_t s = 0; s < counts.size(); ++s) {
    distance += std::abs(counts[s] / draws - energies[s] / z) / 2;
  }
  return distance;
}

// Frustrated loops on a 10 x 10 x 10 lattice (Hen and others, 2015). No state can satisfy all of a
// loop's links, and a hidden one satisfies all but one of each, so it is the lowest.
std::pair<Problem, double> planted_loops(Index loops, bool whole, unsigned seed) {
  Dice dice(seed);
  const Tensor hidden = dice.bits(1, 1000);
  std::vector<ProblemTerm> terms;
  double lowest = 0;
  while (loops > 0) {
    std::vector<Index> walk{dice.between(0, 999)};
    while (std::ranges::count(walk, walk.back()) == 1) {
      const Index at = walk.back(), stride = std::array{1, 10, 100}[dice.between(0, 2)];
      const Index place = at / stride % 10;
      walk.push_back(at + ((place + 1 + 8 * dice.between(0, 1)) % 10 - place) * stride);
    }
    walk.erase(walk.begin(), std::ranges::find(walk, walk.back()));
    if (walk.size() < 5) continue;
    const double strength = whole ? 1 : dice.uniform(0.5, 1.5);
    for (std::size_t k = 1; k < walk.size(); ++k) {
      const bool alike = hidden.values[walk[k - 1]] == hidden.values[walk[k]];
      terms.push_back({walk[k - 1], walk[k], alike == (k == 1) ? strength : -strength});
      lowest += terms.back().weight * (alike ? 1 : -1);
    }
    --loops;
  }
  return {{ProblemFormat::ising, terms, 1000}, lowest};
}

}  // namespace

TEST_CASE("replicas follow the Boltzmann distribution, each at its own temperature") {
  for (const ProblemFormat format : problem_formats) {
    const Problem problem = random_problem(format, 5, 0.6, 1);
    const annealing::SpinGlass glass(problem);
    const std::array temperatures{0.7, 1.5, 3.0, 50.0};
    annealing::Replicas replicas(glass, RandomKey(1));
    for (Index r = 0; r < 16; ++r) replicas.temperatures[r] = temperatures[r % 4] / glass.unit;
    std::vector counts(4, std::vector<double>(32));
    for (Index sweep = 0; sweep < 30'000; ++sweep) {
      replicas.sweep();
      for (Index r = 0; r < 16; ++r) ++counts[r % 4][state_number(glass, replicas.spins(r))];
    }
    const std::vector<double> energies = all_energies(problem);
    for (Index t = 0; t < 4; ++t) {
      CHECK(distance_from_boltzmann(counts[t], energies, temperatures[t]) < 0.025);
    }
    for (Index r = 0; r < 16; ++r) {
      CHECK(std::abs(glass.offset + glass.unit * replicas.energy(r) -
                     energies[state_number(glass, replicas.spins(r))]) < 1e-4);
    }
  }
}

TEST_CASE("a crowd follows the Boltzmann distribution, up to the largest fields that bytes hold") {
  const std::vector<ProblemTerm> terms{{0, 0, -21}, {0, 1, 90}, {0, 2, -15}, {1, 2, 9},
                                       {2, 3, 25},  {3, 3, 7},  {3, 4, -1}};
  const Problem problem(ProblemFormat::ising, terms);
  const annealing::SpinGlass glass(problem);
  const annealing::ByteGlass bytes = annealing::ByteGlass::of(glass).value();
  const std::vector<double> energies = all_energies(problem);
  for (const double temperature : {35.0, 70.0, 1000.0}) {
    annealing::Crowd crowd(bytes, RandomKey(4));
    std::vector<double> counts(32);
    for (Index sweep = 0; sweep < 4000; ++sweep) {
      crowd.sweep(temperature / glass.unit);
      for (Index r = 0; r < 64; ++r) ++counts[state_number(glass, crowd.spins(r))];
    }
    CHECK(distance_from_boltzmann(counts, energies, temperature) < 0.025);
    for (Index r = 0; r < 64; ++r) {
      CHECK(glass.unit * crowd.energies()[r] == energies[state_number(glass, crowd.spins(r))]);
    }
  }
  for (const ProblemTerm& more : {ProblemTerm{0, 4, 1}, ProblemTerm{4, 4, 0.3}}) {
    std::vector<ProblemTerm> unfit = terms;
    unfit.push_back(more);
    CHECK(!annealing::ByteGlass::of(annealing::SpinGlass({ProblemFormat::ising, unfit})));
  }
}

TEST_CASE("replicas that share random numbers give a long chain its exact mean energy") {
  std::vector<ProblemTerm> links;
  for (Index i = 0; i < 2500; ++i) links.push_back({i, i + 1, 1});
  const annealing::SpinGlass glass({ProblemFormat::ising, links});
  annealing::Replicas replicas(glass, RandomKey(2));
  for (Index r = 0; r < 16; ++r) replicas.temperatures[r] = 1 + r / 4.0;
  std::array<double, 16> means{};
  for (Index sweep = -100; sweep < 1000; ++sweep) {
    replicas.sweep();
    for (Index r = 0; r < 16 && sweep >= 0; ++r) means[r] += replicas.energy(r) / 1000 / 2500;
  }
  for (Index r = 0; r < 16; ++r) CHECK(std::abs(means[r] + std::tanh(1 / (1 + r / 4.0))) < 0.004);

  const annealing::ByteGlass bytes = annealing::ByteGlass::of(glass).value();
  annealing::Crowd crowd(bytes, RandomKey(2));
  double mean = 0;
  for (Index sweep = -100; sweep < 1000; ++sweep) {
    crowd.sweep(1.5);
    if (sweep >= 0) mean += crowd.energies()[sweep % 64] / 1000 / 2500;
  }
  CHECK(std::abs(mean + std::tanh(1 / 1.5)) < 0.004);
}

TEST_CASE("each way of finding fields keeps the energies true") {
  for (const double density : {0.02, 0.1, 0.5}) {
    const annealing::SpinGlass glass(random_problem(ProblemFormat::qubo, 250, density, 3));
    CHECK(glass.dense() == (density > 0.02));
    CHECK(glass.matrix.empty() == (density < 0.5));
    annealing::Replicas replicas(glass, RandomKey(5));
    const double start = replicas.energy(0);
    for (const double temperature : {5.0, 0.01, 5.0, 0.01}) {
      replicas.temperatures.fill(temperature / glass.unit);
      for (Index sweep = 0; sweep < 20; ++sweep) replicas.sweep();
      for (Index r = 0; r < 16; ++r) {
        CHECK(std::abs(replicas.energy(r) - glass.energy(replicas.spins(r))) < 1e-3);
      }
    }
    CHECK(replicas.energy(0) < start);
  }
}

TEST_CASE("tempering keeps each rung's distribution, even where single flips are frozen") {
  std::vector<ProblemTerm> terms{{0, 0, 0.2}, {1, 1, -0.1}, {4, 4, 0.15}, {0, 4, 0.1}};
  for (Index i = 0; i < 4; ++i) terms.push_back({i, (i + 1) % 4, -2});
  const Problem problem(ProblemFormat::ising, terms);
  const annealing::SpinGlass glass(problem);
  const annealing::TemperatureRange range{4 / glass.unit, 0.3 / glass.unit};
  annealing::Search search(glass, 2, range, RandomKey(3));
  const std::array<Index, 4> rungs{0, 15, 16, 31};
  std::vector counts(4, std::vector<double>(32));
  for (Index sweep = 0; sweep < 40'000; ++sweep) {
    with_threads(1, [&] { search.temper(1); });
    for (Index k = 0; k < 4; ++k) ++counts[k][state_number(glass, search.spins_on(rungs[k]))];
  }
  for (Index k = 0; k < 4; ++k) {
    const double temperature = range.at(rungs[k], 32) * glass.unit;
    CHECK(distance_from_boltzmann(counts[k], all_energies(problem), temperature) < 0.025);
  }
}

TEST_CASE("both methods find the enumerated optimum of 20 variables") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Problem problem = random_problem(problem_formats[seed % 3], 20, seed < 3 ? 1 : 0.1, seed);
    const double lowest = lowest_energy(problem);
    for (const AnnealMethod method : {AnnealMethod::annealing, AnnealMethod::tempering}) {
      CHECK(std::abs(anneal(problem, {.method = method}).energy - lowest) < 1e-9);
    }
  }
}

TEST_CASE("annealing in bytes finds the enumerated optimum in each format") {
  for (const ProblemFormat format : problem_formats) {
    std::vector<ProblemTerm> terms = random_problem(format, 16, 0.3, 7).terms();
    for (ProblemTerm& term : terms) term.weight = 0.375 * std::round(2 * term.weight);
    const Problem problem(format, terms);
    REQUIRE(annealing::ByteGlass::of(annealing::SpinGlass(problem)));
    const Solution best = anneal(problem, {}, {.threads = 1});
    CHECK(best.energy == lowest_energy(problem));
    CHECK(best.state == anneal(problem, {}, {.threads = 2}).state);
  }
}

TEST_CASE("the automatic temperatures suit weights of any size, and of very unequal sizes") {
  for (const double scale : {1e-200, 1e-6, 1e7, 1e90}) {
    const Problem problem = random_problem(ProblemFormat::ising, 14, 0.5, 1, scale);
    CHECK(std::abs(anneal(problem).energy / lowest_energy(problem) - 1) < 1e-12);
  }
  std::vector<ProblemTerm> terms = random_problem(ProblemFormat::qubo, 14, 0.5, 2).terms();
  terms.insert(terms.end(), {{0, 0, -1e9}, {1, 2, 1e9}, {3, 4, 1e6}, {3, 3, -1e6}, {4, 4, -1e6}});
  const Problem pinned(ProblemFormat::qubo, terms);
  CHECK(std::abs(anneal(pinned).energy - lowest_energy(pinned)) < 1e-5);
}

TEST_CASE("both methods find planted optima of 1,000 variables") {
  for (const AnnealMethod method : {AnnealMethod::annealing, AnnealMethod::tempering}) {
    for (const bool whole : {true, false}) {
      const auto [problem, lowest] = planted_loops(400, whole, static_cast<unsigned>(method));
      CHECK(anneal(problem, {.method = method, .sweeps = 1}).energy > lowest + 1);
      CHECK(std::abs(anneal(problem, {.method = method, .sweeps = 5000}).energy - lowest) < 1e-9);
    }
  }
}

TEST_CASE("flips that cost nothing do not keep a ring from its largest cut") {
  std::vector<ProblemTerm> edges;
  for (Index i = 0; i < 200; ++i) edges.push_back({i, (i + 1) % 200, 1});
  CHECK(anneal({ProblemFormat::maxcut, edges}, {.sweeps = 2000}).energy == -200);
}

TEST_CASE("a seed gives one state on any number of threads, and no single flip improves it") {
  const Problem problem = random_problem(ProblemFormat::ising, 300, 0.02, 4);
  for (const AnnealMethod method : {AnnealMethod::annealing, AnnealMethod::tempering}) {
    Solution best = anneal(problem, {.method = method, .sweeps = 20}, {.threads = 1});
    CHECK(best.state == anneal(problem, {.method = method, .sweeps = 20}, {.threads = 2}).state);
    CHECK(best.state != anneal(problem, {.method = method, .sweeps = 20, .seed = 2}).state);
    for (int& spin : best.state) {
      spin = -spin;
      CHECK(problem.energy(best.state) > best.energy);
      spin = -spin;
    }
  }
}

TEST_CASE("variables that no term needs stay low, and wrong calls are refused") {
  const Problem problem(ProblemFormat::qubo, {{1, 1, -1}, {0, 2, 3}, {2, 0, -3}}, 4);
  CHECK(anneal(problem).state == std::vector{0, 1, 0, 0});
  CHECK(anneal({ProblemFormat::ising, {}, 2}).state == std::vector{-1, -1});
  check_refused([] { Problem(ProblemFormat::qubo, {}); }, {"at least one variable"});
  check_refused([] { Problem(ProblemFormat::qubo, {{0, 2, 1}}, 2); }, {"(0, 2)", "from 0 to 1"});
  check_refused([] { Problem(ProblemFormat::qubo, {{0, 1, NAN}}); }, {"weight", "nan"});
  check_refused([&] { problem.energy(std::vector{0, 1, 0, -1}); }, {"4 values, each 0 or 1"});
  check_refused([&] { anneal(problem, {.sweeps = 0}); }, {"sweeps"});
  check_refused([&] { anneal(problem, {.replicas = 0}); }, {"replicas"});
  check_refused([&] { anneal(problem, {.cold = 0}); }, {"cold", "above 0"});
  check_refused([&] { anneal(problem, {.hot = 1, .cold = 2}); }, {"below cold"});
}

}  // namespace dbn::test
