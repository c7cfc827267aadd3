#pragma once

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/helpers.hpp"

namespace dbn::test {

struct Outcome {
  int status = -1;  ///< -1 if a signal ended it
  std::string out, err;
  double peak_mb = 0;
};

/// A shell command that runs in `folder`, with the built `dbn` on its PATH.
class Process {
 public:
  Process(const Folder& folder, const std::string& command) {
    const std::string script = fmt::format(
        "cd '{}' && PATH='{}/bin':$PATH && SOURCE='{}' && exec >'{}' 2>'{}' </dev/null\n{}",
        folder.path().string(), DBN_BINARY_DIR, DBN_SOURCE_DIR, (streams_ / "out").string(),
        (streams_ / "err").string(), command);
    id_ = fork();
    REQUIRE(id_ >= 0);
    if (id_ > 0) return;
    execlp("bash", "bash", "-e", "-o", "pipefail", "-c", script.c_str(), nullptr);
    _exit(127);
  }

  /// Reaches the program itself if the command starts with `exec`.
  void send(int signal) const { kill(id_, signal); }
  std::string errors_so_far() const { return read_bytes(streams_ / "err"); }

  Outcome wait() const {
    int status = 0;
    rusage usage{};
    wait4(id_, &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_bytes(streams_ / "out"),
            errors_so_far(), usage.ru_maxrss / 1024.0};
  }

 private:
  Folder streams_;
  pid_t id_;
};

inline Outcome run(const Folder& folder, const std::string& command) {
  return Process(folder, command).wait();
}

inline Outcome run_ok(const Folder& folder, const std::string& command) {
  const Outcome outcome = run(folder, command);
  REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.err);
  return outcome;
}

inline std::vector<std::string> split(const std::string& text, char separator = '\n') {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// The first number that follows `label`.
inline double number_after(const std::string& text, const std::string& label) {
  const std::size_t at = text.find(label);
  REQUIRE_MESSAGE(at != std::string::npos, "no '", label, "' in: ", text);
  return std::stod(text.substr(text.find_first_of("-0123456789", at + label.size())));
}

}  // namespace dbn::test
