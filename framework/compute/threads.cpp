#include <dbn/compute/threads.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>
#include <vector>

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

// One thread's jobs. It takes them from the front, and others that are done take from the back.
struct alignas(64) Share {
  std::atomic<Index> left = 0;
  std::atomic<Index> back = 0;
  Index front = 0;

  bool claim() { return left.fetch_sub(1, std::memory_order_relaxed) > 0; }
};

}  // namespace

void with_threads(Index threads, FunctionRef<void()> work) {
  if (inside_loop) {
    work();
    return;
  }
  const auto allowed = static_cast<Index>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  const int limit = static_cast<int>(threads > 0 ? std::min(threads, allowed) : allowed);
  // An arena for each calling thread: it always finds its own slot free, so `work` stays on it.
  thread_local std::map<int, tbb::task_arena> arenas;
  arenas.try_emplace(limit, limit).first->second.execute(work);
}

void parallel_ranges(Index count, FunctionRef<void(Index, Index)> body) {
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
      tbb::static_partitioner());
}

void parallel_jobs(Index count, FunctionRef<void(Index)> body) {
  const Index threads =
      inside_loop ? 1 : std::min<Index>(count, tbb::this_task_arena::max_concurrency());
  if (threads <= 1) {
    for (Index job = 0; job < count; ++job) body(job);
    return;
  }
  std::vector<Share> shares(threads);
  for (Index t = 0; t < threads; ++t) {
    shares[t].front = t * count / threads;
    shares[t].back = (t + 1) * count / threads;
    shares[t].left = shares[t].back - shares[t].front;
  }
  parallel_ranges(threads, [&](Index begin, Index end) {
    for (Index t = begin; t < end; ++t) {
      while (shares[t].claim()) body(shares[t].front++);
    }
    for (Index t = end; t < begin + threads; ++t) {
      while (shares[t % threads].claim()) body(--shares[t % threads].back);
    }
  });
}

}  // namespace dbn
