#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>
#include <new>
#include <thread>

#include <dbn/base/error.hpp>
#include <dbn/compute/threads.hpp>

#include "arguments.hpp"
#include "commands.hpp"
#include "launch.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace dbn::cli {
namespace {

/// Whether every rank of a team takes part. Rank 0 runs the other commands alone.
bool is_shared(Arguments::Command command) {
  const std::array shared{run_train, run_pretrain, run_finetune, run_predict, run_transform};
  return std::ranges::count(shared, command) > 0;
}

void run(const Arguments& arguments, Team& team) {
  if (arguments.command == nullptr || (!team.leads() && !is_shared(arguments.command))) return;
  if (team.size() > 1 && is_shared(arguments.command) && arguments.data == "-") {
    throw InputError("standard input reaches rank 0 alone, so under mpirun name a file");
  }
  if (team.leads()) check_output(arguments);
  Terminal terminal(arguments.quiet, !team.leads());
  const Runtime runtime{arguments.threads > 0 ? arguments.threads : threads_of_rank(),
                        arguments.plugin_path, &terminal,
                        is_shared(arguments.command) ? &team : &Team::alone()};
  with_threads(runtime.threads, [&] { arguments.command(arguments, runtime); });
}

// A team is left unfinished, since others may be waiting for this process: mpirun then ends them.
// Most faults strike all ranks alike, so rank 0 gets time to be the one that reports.
int fail(const Team* team, const char* message, int status) {
  if (team != nullptr && !team->leads()) std::this_thread::sleep_for(std::chrono::seconds(3));
  std::cerr << "error: " << message << '\n';
  if (team != nullptr && team->size() > 1) std::_Exit(status);
  return status;
}

}  // namespace
}  // namespace dbn::cli

int main(int count, char** words) {
  using dbn::cli::fail;
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes a failed write, like a full disk
  std::unique_ptr<dbn::Team> team;
  try {
    team = dbn::cli::join_team();
    dbn::cli::run(dbn::cli::parse_arguments(count, words), *team);
    return 0;
  } catch (const dbn::InputError& error) {
    return fail(team.get(), error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail(team.get(), "out of memory", 1);
  } catch (const std::exception& error) {
    return fail(team.get(), error.what(), 1);
  }
}
