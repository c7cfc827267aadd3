#include <dbn/compute/threads.hpp>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <map>
#include <utility>

namespace dbn {
namespace {

// A thread that waits in an inner loop may take a task of the outer one, which would trample its
// scratch tiles. So inner loops stay on their thread.
thread_local bool inside_loop = false;

class LoopBody {
 public:
  LoopBody() : was_inside_(std::exchange(inside_loop, true)) {}
  LoopBody(const LoopBody&) = delete;
  LoopBody& operator=(const LoopBody&) = delete;
  ~LoopBody() { inside_loop = was_inside_; }

 private:
  bool was_inside_;
};

template <class Partitioner>
void run_loop(Index count, FunctionRef<void(Index, Index)> body) {
  if (inside_loop || count <= 1) {
    if (count > 0) body(0, count);
    return;
  }
  tbb::parallel_for(
      tbb::blocked_range<Index>(0, count),
      [&](const tbb::blocked_range<Index>& range) {
        const LoopBody entered;
        body(range.begin(), range.end());
      },
      Partitioner());
}

}  // namespace

void with_threads(Index threads, FunctionRef<void()> work) {
  if (inside_loop) {
    work();
    return;
  }
  // An arena for each calling thread: it always finds its own slot free, so `work` stays on it.
  thread_local std::map<Index, tbb::task_arena> arenas;
  const int limit = threads > 0 ? static_cast<int>(threads) : tbb::task_arena::automatic;
  arenas.try_emplace(threads, limit).first->second.execute(work);
}

void parallel_ranges(Index count, FunctionRef<void(Index, Index)> body) {
  run_loop<tbb::static_partitioner>(count, body);
}

void parallel_jobs(Index count, FunctionRef<void(Index)> body) {
  run_loop<tbb::simple_partitioner>(count, [&](Index begin, Index end) {
    for (Index job = begin; job < end; ++job) body(job);
  });
}

}  // namespace dbn
