#include <dbn/compute/threads.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <exception>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace dbn {
namespace {

// Gives a variable another value until the scope ends.
template <class Value>
class Replaced {
 public:
  Replaced(Value& variable, Value value)
      : variable_(variable), old_(std::exchange(variable, value)) {}
  Replaced(const Replaced&) = delete;
  Replaced& operator=(const Replaced&) = delete;
  ~Replaced() { variable_ = old_; }

 private:
  Value& variable_;
  Value old_;
};

// A loop inside a job stays on its thread, and so a thread's scratch tiles are its own.
thread_local bool inside_loop = false;

// Whether `happened` does within the usual pause between two loops of an update.
bool soon(FunctionRef<bool()> happened) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!happened()) {
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}

// One thread's jobs. It takes them from the front, and others that are done take from the back.
struct alignas(64) Share {
  struct alignas(8) Range {
    std::int32_t begin, end;
  };
  std::atomic<Range> range;
  std::atomic<bool> manned = false;
  std::atomic<std::uint64_t> loops_missed = 0;

  bool empty() const {
    const Range now = range.load(std::memory_order_relaxed);
    return now.begin == now.end;
  }
  std::optional<Index> take(bool front) {
    for (Range now = range.load(std::memory_order_relaxed); now.begin < now.end;) {
      const Range rest = front ? Range{now.begin + 1, now.end} : Range{now.begin, now.end - 1};
      if (range.compare_exchange_weak(now, rest)) return front ? now.begin : rest.end;
    }
    return std::nullopt;
  }
};

// The caller and its helpers, which are TBB's tasks. Loops of a few microseconds follow each other
// closely, so a helper stays for the next. The caller waits for jobs that have begun, never for a
// helper to come: on a busy machine it does the work itself.
class Crew {
 public:
  explicit Crew(Index threads) : shares_(threads) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    dismissed_ = true;
    helpers_.wait();
  }

  Index size() const { return std::ssize(shares_); }

  void run(Index count, FunctionRef<void(Index)> body, bool backwards) {
    loop_.emplace(Loop{body, count, std::min(count, size()), backwards});
    unfinished_.store(static_cast<int>(count), std::memory_order_relaxed);
    for (Index t = loop_->threads - 1; t >= 0; --t) {
      shares_[t].range.store({loop_->start(t), loop_->start(t + 1)}, std::memory_order_release);
    }
    for (Index t = 1; t < loop_->threads; ++t) {
      // TBB may fail to wake a thread for one task, so the call is repeated, ever more seldom.
      if (!shares_[t].manned && std::has_single_bit(++shares_[t].loops_missed)) {
        helpers_.run([this, t] { help(t); });
      }
    }
    work(0);
    if (!soon([&] { return unfinished_ == 0; })) {
      while (const int left = unfinished_) unfinished_.wait(left);
    }
    if (!failed_) return;
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  struct Loop {
    FunctionRef<void(Index)> body;
    Index count, threads;
    bool backwards;

    std::int32_t start(Index share) const {
      return static_cast<std::int32_t>(share * count / threads);
    }
  };

  void help(Index own) {
    if (shares_[own].manned.exchange(true)) return;
    while (soon([&] { return dismissed_ || !shares_[own].empty(); }) && !dismissed_) work(own);
    shares_[own].loops_missed = 0;
    shares_[own].manned = false;
  }

  void work(Index own) {
    const Replaced entered(inside_loop, true);
    int finished = 0;
    for (Index next = own; next < own + size(); ++next) {
      const Index share = next % size();
      for (; const std::optional<Index> job = shares_[share].take(share == own); ++finished) {
        attempt(loop_->backwards ? loop_->start(share) + loop_->start(share + 1) - 1 - *job : *job);
      }
    }
    const bool last = finished > 0 && unfinished_.fetch_sub(finished) == finished;
    if (last && own != 0) unfinished_.notify_one();
  }

  void attempt(Index job) {
    try {
      if (!failed_) loop_->body(job);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::vector<Share> shares_;
  std::atomic<bool> dismissed_ = false;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  tbb::task_group helpers_;
  alignas(64) std::optional<Loop> loop_;  ///< read only by one who holds an unfinished job
  alignas(64) std::atomic<int> unfinished_ = 0;
};

thread_local Crew* crew = nullptr;

Index most_threads() {
  return static_cast<Index>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

}  // namespace

void with_threads(Index threads, FunctionRef<void()> work) {
  if (inside_loop) {
    work();
    return;
  }
  const int limit =
      static_cast<int>(threads > 0 ? std::min(threads, most_threads()) : most_threads());
  // An arena for each calling thread: it always finds its own slot free, so `work` stays on it.
  thread_local std::map<int, tbb::task_arena> arenas;
  arenas.try_emplace(limit, limit).first->second.execute([&] {
    Crew own(limit);
    const Replaced hired(crew, &own);
    work();
  });
}

Index thread_count() {
  if (inside_loop) return 1;
  return crew != nullptr ? crew->size() : most_threads();
}

void parallel_ranges(Index count, FunctionRef<void(Index, Index)> body) {
  const Index ranges = std::min(count, thread_count());
  parallel_jobs(ranges, [&](Index at) { body(at * count / ranges, (at + 1) * count / ranges); });
}

void parallel_jobs(Index count, FunctionRef<void(Index)> body, bool backwards) {
  if (std::min(count, thread_count()) <= 1) {
    for (Index job = 0; job < count; ++job) body(backwards ? count - 1 - job : job);
  } else if (crew != nullptr) {
    crew->run(count, body, backwards);
  } else {
    with_threads(0, [&] { parallel_jobs(count, body, backwards); });
  }
}

}  // namespace dbn
