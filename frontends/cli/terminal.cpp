#include "terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <iostream>

#include <dbn/base/words.hpp>

namespace dbn::cli {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

std::atomic<bool> stop_signalled = false;

std::string progress_line(const Progress& progress) {
  std::string line = progress.phase + (progress.layer.empty() ? "" : " " + progress.layer);
  const bool sweeping = progress.phase == "anneal";
  line +=
      fmt::format("  {} {}/{}  {}/s", sweeping ? "sweep" : "epoch", progress.epoch, progress.epochs,
                  count_of(std::lround(progress.rows_per_second), sweeping ? "sweep" : "row"));
  if (!progress.phase_done) {
    const long seconds = std::lround(progress.seconds_left);
    line += fmt::format("  {}:{:02} left", seconds / 60, seconds % 60);
  }
  line += fmt::format("  {} {:.{}g}", progress.loss_name, progress.loss, sweeping ? 10 : 4);
  if (progress.validation) {
    line += fmt::format("  {} {:.4g}", progress.validation_name, *progress.validation);
  }
  return line;
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Terminal::Terminal(bool quiet, bool mute)
    : quiet_(quiet || mute), mute_(mute), live_(isatty(STDERR_FILENO) != 0) {}

Terminal::~Terminal() {
  if (line_open_) std::cerr << clear_line;
}

void Terminal::print_line(std::string_view text) {
  std::cerr << fmt::format("{}{}\n", line_open_ ? clear_line : "", text);
  line_open_ = false;
}

void Terminal::note(std::string_view text) {
  if (!quiet_) print_line(text);
}

void Terminal::warn(std::string_view text) {
  if (!mute_) print_line(fmt::format("warning: {}", text));
}

void Terminal::progress(const Progress& progress) {
  using namespace std::chrono_literals;
  // The many short phases of cross-validation leave no line behind.
  const bool stays = progress.phase_done && !progress.trial;
  if (quiet_ || (!stays && Clock::now() - last_shown_ < (live_ ? 100ms : 5000ms))) return;
  last_shown_ = Clock::now();
  if (stays || !live_) {
    print_line(progress_line(progress));
    return;
  }
  std::cerr << fmt::format("{}{:.{}}", clear_line, progress_line(progress), terminal_width() - 1);
  line_open_ = true;
}

bool Terminal::stop_requested() { return stop_signalled; }

void stop_on_signals() {
  const auto handler = [](int signal) {
    stop_signalled = true;
    if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);
  };
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
  if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // as under nohup
  std::signal(SIGPIPE, SIG_IGN);  // nobody reads the progress any more, but the model is wanted
}

}  // namespace dbn::cli
