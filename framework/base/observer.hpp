#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <dbn/base/error.hpp>
#include <dbn/base/index.hpp>

namespace dbn {

/// Where one phase of training stands.
struct Progress {
  std::string phase;   ///< "pretrain", "finetune", or the name of a trial
  std::string layer;   ///< empty when the phase trains the whole net
  Index epoch = 0;     ///< counted from 1
  Index epochs = 0;    ///< the most that will run
  bool trial = false;  ///< one of cross-validation's runs, whose weights are not kept
  bool epoch_done = false;
  bool phase_done = false;
  double rows_per_second = 0;
  double seconds_left = 0;  ///< in this phase
  std::string loss_name;
  double loss = 0;  ///< mean over the epoch so far
  std::string validation_name;
  std::optional<double> validation;
};

/// How the library reaches a front end. Every call comes from the thread that called the library.
class Observer {
 public:
  virtual ~Observer() = default;

  /// A choice that was made for the user.
  virtual void note(std::string_view /*text*/) {}
  /// Something that the user should look into.
  virtual void warn(std::string_view /*text*/) {}
  /// Called a few times a second, and after each epoch.
  virtual void progress(const Progress& /*progress*/) {}
  /// Asked after each update. True makes training write its checkpoint and throw Interrupted.
  virtual bool stop_requested() { return false; }
  /// For long work that has no checkpoint.
  void stop_if_requested() {
    if (stop_requested()) throw Interrupted("the work was stopped");
  }

  /// An observer that ignores everything.
  static Observer& silent() {
    static Observer observer;
    return observer;
  }
};

}  // namespace dbn
