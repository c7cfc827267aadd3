// Seconds a pass for the jobs of peers.py, through the public API, as one line of JSON:
//   bench_speed JOB IMAGES LABELS [--precision P] [--threads N] [--passes N] [--set KEY=VALUE]...
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <limits>

#include <dbn/dbn.hpp>

namespace {

using dbn::Index;

// Times whole epochs, from the end of one to the end of the next. The first is the warm-up.
class Stopwatch : public dbn::Observer {
 public:
  void progress(const dbn::Progress& progress) override {
    if (progress.epoch_done) lap();
  }
  void lap() {
    const auto now = std::chrono::steady_clock::now();
    if (last_) best = std::min(best, std::chrono::duration<double>(now - *last_).count());
    last_ = now;
  }

  double best = std::numeric_limits<double>::infinity();

 private:
  std::optional<std::chrono::steady_clock::time_point> last_;
};

const char* const one_rbm = R"(
layers: [{type: rbm, size: 500, units: bernoulli}]
pretrain: {batch: 100, optimizer: sgd, rate: 0.05, momentum: 0.9, weight_decay: 0.0002}
)";

const char* const deep_net = R"(
layers:
  - {type: rbm, size: 500, units: bernoulli}
  - {type: rbm, size: 500, units: bernoulli}
  - {type: rbm, size: 2000, units: bernoulli}
  - {type: classifier}
pretrain: {epochs: 0}
finetune: {batch: 100, optimizer: sgd, rate: 0.05, momentum: 0.9, holdout: 0, dropout: 0,
           input_dropout: 0}
)";

// Like the peers, it starts from f32 rows.
void time_transform(const dbn::Model& model, const dbn::Data& bytes, dbn::Precision precision,
                    Index passes, Stopwatch& stopwatch) {
  dbn::Tensor rows(bytes.rows(), bytes.table.columns());
  for (Index r = 0; r < rows.rows; ++r) {
    std::copy_n(bytes.table.byte_row(r), rows.columns, rows.row(r).begin());
  }
  const dbn::Data data(dbn::Table(std::move(rows)));
  dbn::Tensor features;
  for (Index pass = 0; pass <= passes; ++pass) {
    model.transform_into(data, {.precision = precision}, features);
    stopwatch.lap();
  }
}

// Whole calls, with their set-up.
void time_chains(const dbn::Model& model, const dbn::Data& data, bool ais, Index passes,
                 Stopwatch& stopwatch) {
  const dbn::Data few = data.select({0, 1, 2});
  for (Index pass = 0; pass <= passes; ++pass) {
    if (ais) {
      dbn::likelihood(model, few, {.temperatures = 1000, .chains = 100, .reverse = false});
    } else {
      dbn::sample(model, {.rows = 100, .steps = 1000});
    }
    stopwatch.lap();
  }
}

void run(const std::vector<std::string>& words) {
  std::map<std::string, std::string> given{
      {"--precision", "auto"}, {"--threads", "2"}, {"--passes", "3"}};
  std::vector<std::string> assignments;
  for (std::size_t i = 3; i + 1 < words.size(); i += 2) {
    (words[i] == "--set" ? assignments.emplace_back() : given.at(words[i])) = words[i + 1];
  }
  const std::string& job = words.at(0);
  const Index passes = std::stol(given["--passes"]);
  const bool chains = job == "gibbs" || job == "ais";
  const bool narrow =
      job != "ais" && given["--precision"] != "f32" && dbn::is_native(dbn::Precision::bf16);
  const dbn::Precision precision = narrow ? dbn::Precision::bf16 : dbn::Precision::f32;
  assignments.push_back("precision=" + given["--precision"]);
  if (job != "transform") {
    assignments.push_back(chains ? "pretrain.epochs=0"
                                 : fmt::format("{}.epochs={}", job, passes + 1));
  }

  Stopwatch stopwatch;
  const dbn::TrainOptions options{.runtime = {std::stol(given["--threads"]), {}, &stopwatch}};
  const dbn::Data data = dbn::Data::read(words.at(1), words.at(2));
  const auto net =
      dbn::Description::parse(job == "pretrain" || chains ? one_rbm : deep_net).with(assignments);
  if (job == "transform") {
    time_transform(dbn::pretrain(net, data, options), data, precision, passes, stopwatch);
  } else if (chains) {
    time_chains(dbn::pretrain(net, data, options), data, job == "ais", passes, stopwatch);
  } else {
    dbn::train(net, data, options);
  }
  fmt::print("{{\"seconds\": {:.4f}, \"precision\": \"{}\"}}\n", stopwatch.best,
             dbn::precision_name(precision));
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
