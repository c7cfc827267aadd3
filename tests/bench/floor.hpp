#pragma once

#include <algorithm>
#include <chrono>
#include <numeric>

#include <dbn/compute/kernel.hpp>
#include <dbn/compute/optimizer.hpp>
#include <dbn/compute/threads.hpp>
#include <dbn/compute/tile_math.hpp>
#include <dbn/compute/tiling.hpp>

// What this machine needs for the parts of a job that no program can leave out.
namespace dbn::bench {

/// The best of some runs.
inline double seconds_of(Index runs, FunctionRef<void()> work) {
  double best = HUGE_VAL;
  for (Index run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
  }
  return best;
}

/// One multiply-add, at the kernel's rate on operands in the cache, with all threads at work.
inline double multiply_add_seconds(Precision precision) {
  constexpr Index rows = 120, words = 256, calls = 100;
  const KernelShape shape{precision, rows, panel_width, words * values_per_word(precision)};
  const Buffer left(rows * words, 1), panel(words * panel_width, 1);
  const double seconds = seconds_of(10, [&] {
    parallel_jobs(thread_count(), [&](Index) {
      Buffer out(rows * panel_width);
      for (Index call = 0; call < calls; ++call)
        run_kernel(shape, left.data(), panel.data(), out.data());
    });
  });
  return seconds / (thread_count() * calls * rows * panel_width * shape.depth);
}

/// One sweep over so many weights: the optimiser's with its moments, or else a mere reading.
inline double sweep_seconds(Index weights, std::optional<Optimizer> optimizer) {
  constexpr Index block = panel_width * panel_width;
  const Index blocks = divide_up(weights, block);
  const Buffer gradient(block, 1);
  std::array<Buffer, 3> arrays;
  arrays.fill(Buffer(blocks * block, 1));
  return seconds_of(10, [&] {
    parallel_jobs(blocks, [&](Index at) {
      const Trainable own{&arrays[0][at * block], &arrays[1][at * block], &arrays[2][at * block]};
      if (optimizer) {
        apply_step({*optimizer, 1e-3, 0.9}, gradient.data(), block, own);
      } else {
        largest_magnitude({own[0], 1, block, block});
      }
    });
  });
}

}  // namespace dbn::bench
