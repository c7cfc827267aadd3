#pragma once

#include <chrono>

#include <dbn/base/observer.hpp>

namespace dbn::cli {

/// Shows progress on standard error: one rewritten line on a terminal, plain lines elsewhere.
class Terminal : public Observer {
 public:
  /// A quiet one shows only warnings, and a mute one nothing.
  Terminal(bool quiet, bool mute);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override;

  void note(std::string_view text) override;
  void warn(std::string_view text) override;
  void progress(const Progress& progress) override;
  bool stop_requested() override;

 private:
  using Clock = std::chrono::steady_clock;

  void print_line(std::string_view text);

  bool quiet_;
  bool mute_;
  bool live_;
  bool line_open_ = false;
  Clock::time_point last_shown_ = Clock::now();
};

/// From now on Ctrl-C, SIGTERM and SIGHUP ask the work to stop. A second Ctrl-C ends the program.
void stop_on_signals();

}  // namespace dbn::cli
