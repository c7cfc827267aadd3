// Seconds for whole calls of the public API, as estimators.py makes them from Python:
//   bench_calls DESCRIPTION ROWS.npy LABELS.npy THREADS
// It prints the time of train(), and the least of three times of transform().
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include <dbn/dbn.hpp>

namespace {

double seconds_of(dbn::FunctionRef<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Like an array of NumPy, the rows lie in memory and not in a mapped file.
dbn::Table in_memory(const dbn::Table& mapped) {
  dbn::Tensor rows(mapped.rows(), mapped.columns());
  std::copy_n(mapped.float_row(0), rows.values.size(), rows.values.begin());
  return dbn::Table(std::move(rows));
}

void run(const std::vector<std::string>& words) {
  const dbn::Description net = dbn::Description::parse(words.at(0));
  const dbn::Data files = dbn::Data::read(words.at(1), words.at(2));
  const dbn::Data data(in_memory(files.table), files.labels);
  const dbn::TrainOptions options{.runtime = {std::stol(words.at(3))}};

  std::optional<dbn::Model> model;
  const double fit = seconds_of([&] { model = dbn::train(net, data, options); });
  const auto transform = [&] { return seconds_of([&] { model->transform(data); }); };
  fmt::print("{} {}\n", fit, std::min({transform(), transform(), transform()}));
}

}  // namespace

int main(int count, char** words) {
  try {
    run({words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
