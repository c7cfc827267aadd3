#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include <dbn/base/function_ref.hpp>
#include <dbn/base/observer.hpp>
#include <dbn/base/tensor.hpp>
#include <dbn/compute/team.hpp>

namespace dbn {

/// The middle of one phase of training.
struct Snapshot {
  std::string position;
  Tensors tensors;
};

/// Training is a fixed sequence of named steps. A checkpoint holds the results of those that are
/// done and a snapshot of the one that runs, so a resumed run is the same code that skips ahead.
class Checkpoint {
 public:
  /// Keeps nothing.
  Checkpoint() = default;
  /// `fingerprint` identifies the settings and the data. It is asked for only when it is needed.
  Checkpoint(std::filesystem::path path, std::function<std::string()> fingerprint);

  /// Throws InputError if the file belongs to another run.
  void resume();

  /// The result of a step: computed, or taken from the file. Steps may nest.
  Tensors step(const std::string& name, FunctionRef<Tensors()> compute);

  /// Where the running step was stopped, if it was. Given once.
  std::optional<Snapshot> take_snapshot();
  bool enabled() const { return !path_.empty(); }
  /// Whether it is time to write again: every few seconds, at no more than 2% of the time.
  bool due() const { return enabled() && Clock::now() >= next_write_; }
  void write(Snapshot snapshot);
  /// Asks for it now, if that has not happened yet.
  const std::string& fingerprint();

 private:
  using Clock = std::chrono::steady_clock;

  std::filesystem::path path_;
  std::function<std::string()> make_fingerprint_;
  std::string fingerprint_;
  std::string running_;  ///< the names of the open steps, each followed by '>'
  std::map<std::string, Tensors> done_;
  std::string stopped_in_;
  std::optional<Snapshot> snapshot_;
  Clock::time_point next_write_;
};

/// What a run of training reports to.
struct Monitor {
  Observer& observer;
  Checkpoint& checkpoint;
  Team& team = Team::alone();
};

}  // namespace dbn
