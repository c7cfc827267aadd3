#include <csignal>
#include <iostream>
#include <new>

#include <dbn/base/error.hpp>
#include <dbn/compute/threads.hpp>

#include "arguments.hpp"
#include "files.hpp"
#include "terminal.hpp"

namespace {

void run(const dbn::cli::Arguments& arguments) {
  if (arguments.command == nullptr) return;
  dbn::cli::check_output(arguments);
  dbn::cli::Terminal terminal(arguments.quiet);
  dbn::with_threads(arguments.threads, [&] {
    arguments.command(arguments, {arguments.threads, arguments.plugin_path, &terminal});
  });
}

int fail(const char* message, int status) {
  std::cerr << "error: " << message << '\n';
  return status;
}

}  // namespace

int main(int count, char** words) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes a failed write, like a full disk
  try {
    run(dbn::cli::parse_arguments(count, words));
    return 0;
  } catch (const dbn::InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}
