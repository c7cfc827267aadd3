#pragma once

#include <chrono>
#include <utility>

#include <dbn/base/observer.hpp>

namespace dbn {

/// Adds the pace and the time left to a phase's progress, and keeps its reports few.
class ProgressMeter {
 public:
  explicit ProgressMeter(Observer& observer) : observer_(observer) {}

  void count(Index rows) { rows_ += rows; }
  bool due() const { return Clock::now() - last_report_ > std::chrono::milliseconds(200); }

  void report(Progress progress, double rows_left) {
    last_report_ = Clock::now();
    progress.rows_per_second = rows_ / std::chrono::duration<double>(last_report_ - start_).count();
    progress.seconds_left = progress.phase_done ? 0 : rows_left / progress.rows_per_second;
    observer_.progress(progress);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Observer& observer_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_report_ = start_;
  Index rows_ = 0;
};

}  // namespace dbn
