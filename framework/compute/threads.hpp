#pragma once

#include <dbn/base/function_ref.hpp>
#include <dbn/base/index.hpp>

namespace dbn {

/// Runs `work` on the calling thread, with `threads` threads (0: every core) for the parallel loops
/// inside it. They belong to a private arena, so the host program's own use of TBB is untouched.
void with_threads(Index threads, FunctionRef<void()> work);

/// How many threads a parallel loop would have here.
Index thread_count();

/// Calls body(begin, end) on disjoint ranges that cover [0, count), one for each thread.
/// A loop inside a body runs on that body's thread.
void parallel_ranges(Index count, FunctionRef<void(Index, Index)> body);

/// Calls body(i) for each i in [0, count). Equal calls give a thread the same jobs, which keeps
/// their data in its cache, until it runs out and helps the others.
/// `backwards` reverses the order in which each takes its own.
void parallel_jobs(Index count, FunctionRef<void(Index)> body, bool backwards = false);

}  // namespace dbn
