// read_table FILE [THREADS]: loads a table, and prints its shape and the seconds that took.

#include <chrono>
#include <cstdio>
#include <exception>
#include <string>

#include <dbn/compute/threads.hpp>
#include <dbn/data/data.hpp>

int main(int count, char** arguments) try {
  if (count < 2 || count > 3) {
    std::fputs("usage: read_table FILE [THREADS]\n", stderr);
    return 2;
  }
  dbn::with_threads(count == 3 ? std::stoi(arguments[2]) : 0, [&] {
    const auto start = std::chrono::steady_clock::now();
    const dbn::Table table = dbn::Data::read(arguments[1]).table;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf("%td %td %f\n", table.rows(), table.columns(), taken.count());
  });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
