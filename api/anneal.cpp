#include <dbn/anneal.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/data/bytes.hpp>
#include <dbn/layers/anneal/search.hpp>
#include <dbn/train/progress_meter.hpp>

namespace dbn {
namespace {

using annealing::SpinGlass;

void check_annealing(const AnnealOptions& options, const SpinGlass& glass) {
  constexpr Index most_spins = Index{1} << 30;  // 8 GiB
  const Index most =
      std::min(AnnealOptions::most_replicas, most_spins / std::max<Index>(glass.size(), 1));
  if (options.sweeps && *options.sweeps < 1) {
    throw InputError(fmt::format("sweeps must be at least 1, but is {}", *options.sweeps));
  }
  if (options.replicas && (*options.replicas < 1 || *options.replicas > most)) {
    throw InputError(fmt::format("replicas must be from 1 to {} for this problem, but is {}", most,
                                 *options.replicas));
  }
  for (const auto& [name, value] :
       {std::pair("hot", options.hot), std::pair("cold", options.cold)}) {
    if (value && !(*value > 0 && std::isfinite(*value))) {
      throw InputError(fmt::format("{} must be a temperature above 0, but is {}", name, *value));
    }
  }
  if (options.hot && options.cold && *options.hot < *options.cold) {
    throw InputError(fmt::format("hot ({}) is below cold ({})", *options.hot, *options.cold));
  }
}

annealing::TemperatureRange temperature_range(const SpinGlass& glass, const AnnealOptions& options,
                                              RandomKey key) {
  const auto scaled = [&](double given) { return std::clamp(given / glass.unit, 1e-35, 1e35); };
  auto [hot, cold] = annealing::choose_temperatures(glass, key);
  if (options.cold) cold = scaled(*options.cold);
  hot = options.hot ? scaled(*options.hot) : std::max(hot, cold);
  return {hot, std::min(hot, cold)};
}

// Larger problems need more sweeps, until those take a few seconds.
Index usual_sweeps(const SpinGlass& glass) {
  constexpr Index work = 2'000'000'000;
  return std::clamp<Index>(work / glass.work(), 300, 5000 + 100 * glass.size());
}

struct Effort {
  Index groups, sweeps;
};

// False if the observer asked to stop.
bool run_sweeps(annealing::Search& search, const SpinGlass& glass, AnnealMethod method,
                Effort effort, Observer& observer) {
  constexpr Index work_between_reports = 100'000'000;
  const auto [groups, sweeps] = effort;
  const Index stride = divide_up(work_between_reports, (glass.work() + 1000) * groups);
  ProgressMeter meter(observer);
  for (Index done = 0; done < sweeps;) {
    if (observer.stop_requested()) return false;
    const Index count = std::min(stride, sweeps - done);
    if (method == AnnealMethod::annealing) {
      search.cool(done, done + count, sweeps);
    } else {
      search.temper(count);
    }
    done += count;
    meter.count(count);
    if (!meter.due()) continue;
    meter.report({.phase = "anneal",
                  .epoch = done,
                  .epochs = sweeps,
                  .loss_name = "energy",
                  .loss = glass.offset + glass.unit * search.record()},
                 sweeps - done);
  }
  return true;
}

// Sets the variables that have a spin.
void solve(const SpinGlass& glass, const AnnealOptions& options, Observer& observer,
           Solution& solution) {
  constexpr Index usual_groups = 4;
  const RandomKey key = RandomKey(options.seed) / "anneal";
  const annealing::TemperatureRange range = temperature_range(glass, options, key / "pilot");
  const std::optional<annealing::ByteGlass> bytes =
      options.method == AnnealMethod::annealing ? annealing::ByteGlass::of(glass) : std::nullopt;
  const Index width = bytes ? annealing::Crowd::count : annealing::Replicas::count;
  const Effort effort{options.replicas ? divide_up(*options.replicas, width) : usual_groups,
                      options.sweeps.value_or(usual_sweeps(glass))};
  observer.note(fmt::format("{}, {}: {} of {} replicas, at temperatures from {:.3g} to {:.3g}",
                            count_of(std::ssize(solution.state), "variable"),
                            count_of(std::ssize(glass.links) / 2, "coupling"),
                            count_of(effort.sweeps, "sweep"), effort.groups * width,
                            range.hot * glass.unit, range.cold * glass.unit));
  annealing::Search search(glass, effort.groups, range, key, bytes);
  solution.stopped = !run_sweeps(search, glass, options.method, effort, observer);
  const annealing::Spins spins = search.finish();
  for (Index i = 0; i < glass.size(); ++i) {
    if (spins[i] > 0) solution.state[glass.variables[i]] = 1;
  }
}

}  // namespace

Problem read_problem(const std::filesystem::path& path, ProblemFormat format,
                     const std::string& encoding) {
  return Problem::parse(to_utf8(read_file(path), path, encoding).view, format, path);
}

Solution anneal(const Problem& problem, const AnnealOptions& options, const Runtime& runtime) {
  Observer& observer = *runtime.observer;
  const SpinGlass glass(problem);
  check_annealing(options, glass);
  if (glass.repeated_pairs > 0) {
    observer.note(fmt::format("a pair of variables comes again, so its weights are added ({})",
                              count_of(glass.repeated_pairs, "time")));
  }
  Solution solution{.state = std::vector(problem.variables(), problem.low_value())};
  if (glass.size() > 0)
    with_threads(runtime.threads, [&] { solve(glass, options, observer, solution); });
  solution.energy = problem.energy(solution.state);
  return solution;
}

}  // namespace dbn
