#include <dbn/layers/anneal/spin_glass.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace dbn::annealing {
namespace {

/// A problem in spins, still under its own numbers.
struct SpinTerms {
  std::vector<double> biases;
  std::vector<ProblemTerm> pairs;  ///< each as (i, j) and as (j, i), in rising order
  std::vector<Index> starts;       ///< of each variable's pairs
  Index repeats = 0;

  std::span<const ProblemTerm> pairs_of(Index variable) const {
    return {pairs.data() + starts[variable], pairs.data() + starts[variable + 1]};
  }
};

// With x = (1 + s) / 2: x_i x_j = (1 + s_i + s_j + s_i s_j) / 4, and a cut is (1 - s_i s_j) / 2.
SpinTerms in_spins(const Problem& problem) {
  const bool qubo = problem.format() == ProblemFormat::qubo;
  const bool cut = problem.format() == ProblemFormat::maxcut;
  SpinTerms terms{.biases = std::vector<double>(problem.variables())};
  for (const auto& [i, j, weight] : problem.terms()) {
    if (i == j) {
      terms.biases[i] += qubo ? weight / 2 : cut ? 0 : weight;
      continue;
    }
    const double coupling = qubo ? weight / 4 : cut ? weight / 2 : weight;
    terms.pairs.push_back({i, j, coupling});
    terms.pairs.push_back({j, i, coupling});
    if (qubo) {
      terms.biases[i] += coupling;
      terms.biases[j] += coupling;
    }
  }
  return terms;
}

// The sort is stable, so that (i, j) and (j, i) get the very same sum.
void merge_pairs(SpinTerms& terms) {
  std::vector<ProblemTerm>& pairs = terms.pairs;
  const auto ends = [](const ProblemTerm& pair) { return std::pair(pair.i, pair.j); };
  std::ranges::stable_sort(pairs, {}, ends);
  terms.starts.assign(terms.biases.size() + 1, 0);
  Index kept = 0;
  for (auto next = pairs.begin(); next != pairs.end();) {
    ProblemTerm sum = *next++;
    for (; next != pairs.end() && ends(*next) == ends(sum); ++next) {
      sum.weight += next->weight;
      terms.repeats += sum.i < sum.j ? 1 : 0;
    }
    if (sum.weight == 0) continue;
    pairs[kept++] = sum;
    ++terms.starts[sum.i + 1];
  }
  pairs.resize(kept);
  std::partial_sum(terms.starts.begin(), terms.starts.end(), terms.starts.begin());
}

// The variables that matter, sorted by a greedy colouring of their graph.
std::vector<Index> sweep_order(const SpinTerms& terms) {
  const Index count = std::ssize(terms.biases);
  std::vector<Index> order, colours(count), taken_for(count + 1, -1);
  for (Index i = 0; i < count; ++i) {
    if (terms.pairs_of(i).empty() && terms.biases[i] == 0) continue;
    order.push_back(i);
    for (const ProblemTerm& pair : terms.pairs_of(i)) {
      if (pair.j < i) taken_for[colours[pair.j]] = i;
    }
    while (taken_for[colours[i]] == i) ++colours[i];
  }
  std::ranges::stable_sort(order, {}, [&](Index i) { return colours[i]; });
  return order;
}

double unit_of(const SpinTerms& terms) {
  double largest = std::numeric_limits<double>::min();
  for (const double bias : terms.biases) largest = std::max(largest, std::abs(bias));
  for (const ProblemTerm& pair : terms.pairs) largest = std::max(largest, std::abs(pair.weight));
  return std::ldexp(1.0, std::ilogb(largest));
}

// An odd number of lines keeps one column of many rows out of the same few sets of the cache.
void fill_matrix(SpinGlass& glass) {
  glass.stride = (divide_up(glass.size(), line_floats) | 1) * line_floats;
  glass.matrix.resize(glass.size() * glass.stride);
  for (Index i = 0; i < glass.size(); ++i) {
    for (const auto [spin, weight] : glass.links_of(i))
      glass.matrix[i * glass.stride + spin] = weight;
  }
}

}  // namespace

SpinGlass::SpinGlass(const Problem& problem) {
  SpinTerms terms = in_spins(problem);
  merge_pairs(terms);
  repeated_pairs = terms.repeats;
  unit = unit_of(terms);
  variables = sweep_order(terms);
  std::vector<std::int32_t> spin_of(problem.variables());
  for (Index spin = 0; spin < std::ssize(variables); ++spin) spin_of[variables[spin]] = spin;
  links.reserve(terms.pairs.size());
  exact_weights.reserve(terms.pairs.size());
  for (const Index variable : variables) {
    biases.push_back(terms.biases[variable] / unit);
    for (const ProblemTerm& pair : terms.pairs_of(variable)) {
      exact_weights.push_back(pair.weight / unit);
      links.push_back({spin_of[pair.j], static_cast<float>(exact_weights.back())});
    }
    starts.push_back(std::ssize(links));
  }
  offset = problem.energy(std::vector(problem.variables(), 1)) - unit * energy(Spins(size(), 1));
  if (dense() && 4 * std::ssize(links) >= size() * size()) fill_matrix(*this);
}

double SpinGlass::field(const Spins& spins, Index spin) const {
  double sum = biases[spin];
  for (Index k = starts[spin]; k < starts[spin + 1]; ++k) {
    sum += exact_weights[k] * spins[links[k].spin];
  }
  return sum;
}

double SpinGlass::energy(const Spins& spins) const {
  double twice = 0;
  for (Index i = 0; i < size(); ++i) twice += spins[i] * (field(spins, i) + biases[i]);
  return twice / 2;
}

void SpinGlass::descend(Spins& spins) const {
  constexpr Index most_sweeps = 100;  // rounding could let a flip and its reverse both seem to gain
  bool moved = true;
  for (Index sweep = 0; moved && sweep < most_sweeps; ++sweep) {
    moved = false;
    for (Index i = 0; i < size(); ++i) {
      if (spins[i] * field(spins, i) <= 0) continue;
      spins[i] = -spins[i];
      moved = true;
    }
  }
}

// No link joins two patches, so each has a gain of its own (Moebius and others, 1999).
void SpinGlass::adopt_patches(Spins& spins, const Spins& other) const {
  enum Mark : char { same, differs, reached };
  std::vector<Mark> marks(size());
  std::vector<Index> patch;
  for (const int mirror : {1, -1}) {
    for (Index i = 0; i < size(); ++i) marks[i] = spins[i] == mirror * other[i] ? same : differs;
    for (Index first = 0; first < size(); ++first) {
      if (marks[first] != differs) continue;
      marks[first] = reached;
      patch.assign(1, first);
      double gain = 0;
      for (std::size_t next = 0; next < patch.size(); ++next) {
        const Index i = patch[next];
        gain += spins[i] * biases[i];
        for (Index k = starts[i]; k < starts[i + 1]; ++k) {
          const Index j = links[k].spin;
          if (marks[j] == same) gain += exact_weights[k] * spins[i] * spins[j];
          if (marks[j] != differs) continue;
          marks[j] = reached;
          patch.push_back(j);
        }
      }
      if (gain <= 0) continue;
      for (const Index i : patch) spins[i] = -spins[i];
    }
  }
}

}  // namespace dbn::annealing
