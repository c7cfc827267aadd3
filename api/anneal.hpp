#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <dbn/layers/anneal/problem.hpp>
#include <dbn/model.hpp>

// Low states of QUBO, Ising and Max-Cut problems:
//
//   const dbn::Problem problem(dbn::ProblemFormat::qubo, {{0, 0, -1}, {1, 1, -2}, {0, 1, 4}});
//   const dbn::Solution best = dbn::anneal(problem);  // energy -2, state {0, 1}
namespace dbn {

/// Lines of `i j weight`, gzipped or not. "-" is standard input.
Problem read_problem(const std::filesystem::path& path, ProblemFormat format = ProblemFormat::qubo,
                     const std::string& encoding = {});

enum class AnnealMethod {
  annealing,  ///< every replica cools from hot to cold
  tempering,  ///< each has a temperature between the two, and neighbours trade them
};

struct AnnealOptions {
  static constexpr Index most_replicas = 65'536;

  AnnealMethod method = AnnealMethod::annealing;
  std::optional<Index> sweeps;  ///< by default from the problem's size
  /// In groups of 16 or 64 that can each use a thread. By default 4 groups.
  std::optional<Index> replicas;
  std::optional<double> hot;  ///< in units of the energy; by default from the problem's weights
  std::optional<double> cold;
  Index seed = 1;
};

struct Solution {
  double energy = 0;       ///< Problem::energy(state)
  std::vector<int> state;  ///< 0 or 1 for each variable; -1 or 1 in an Ising problem
  bool stopped = false;    ///< the observer asked to stop, and this is the best until then
};

/// The best state found, which no single flip improves. It need not be the lowest of all.
Solution anneal(const Problem& problem, const AnnealOptions& options = {},
                const Runtime& runtime = {});

}  // namespace dbn
