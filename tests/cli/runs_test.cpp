// A run survives signals, kills and a full disk.
#include <csignal>
#include <thread>

#include "support/process.hpp"

namespace dbn::test {
namespace {

// The first layer's last line tells that the longer second phase has begun.
const char* const two_phases = R"(
layers: [{type: rbm, size: 8, pretrain: {epochs: 1}}, {type: rbm, size: 200}, {type: classifier}]
pretrain: {epochs: 60}
finetune: {epochs: 60, dropout: 0.1}
)";

std::string training(const std::string& rest) {
  return R"(exec dbn train net.yaml "$SOURCE/examples/digits-train.csv" --target digit )" + rest;
}

Outcome signalled(const Folder& folder, const std::string& command, int signal) {
  const Process process(folder, command);
  for (int waited = 0; waited < 60'000; ++waited) {
    if (process.errors_so_far().find("epoch 1/1 ") != std::string::npos) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  process.send(signal);
  return process.wait();
}

}  // namespace

TEST_CASE("after Ctrl-C or SIGTERM, --resume writes the file of an unbroken run") {
  const Folder folder;
  folder.write("net.yaml", two_phases);
  run_ok(folder, training("-o whole.dbn"));
  for (const int signal : {SIGINT, SIGTERM}) {
    folder.write("m.dbn", "earlier");
    const Outcome stopped = signalled(folder, training("-o m.dbn"), signal);
    CHECK(stopped.status == 1);
    check_mentions(stopped.err, {"--resume"});
    CHECK(read_bytes(folder / "m.dbn") == "earlier");
    CHECK(run(folder, training("-o m.dbn --resume --seed 2")).status == 2);

    const Outcome resumed = run_ok(folder, training("-o m.dbn --resume --threads 1"));
    CHECK(resumed.err.find("pretrain rbm1") == std::string::npos);
    CHECK(read_bytes(folder / "m.dbn") == read_bytes(folder / "whole.dbn"));
    CHECK_FALSE(std::filesystem::exists(folder / "m.dbn.checkpoint"));
  }
}

TEST_CASE("kill -9 and a full disk leave the earlier model and checkpoint whole") {
  const Folder folder;
  folder.write("net.yaml", two_phases);
  folder.write("m.dbn", "earlier");
  signalled(folder, training("-o m.dbn"), SIGTERM);
  const std::string checkpoint = read_bytes(folder / "m.dbn.checkpoint");
  REQUIRE(checkpoint.size() > 4096);

  CHECK(signalled(folder, training("-o m.dbn"), SIGKILL).status == -1);
  const std::string small_disk = "ulimit -f 4\n";
  CHECK(signalled(folder, small_disk + training("-o m.dbn"), SIGTERM).status == 1);
  const Outcome unsaved = run(folder, small_disk + training("-o m.dbn --resume -q"));
  CHECK(unsaved.status == 1);
  check_mentions(unsaved.err, {"m.dbn"});

  CHECK(read_bytes(folder / "m.dbn") == "earlier");
  CHECK(read_bytes(folder / "m.dbn.checkpoint") == checkpoint);
  CHECK(run_ok(folder, "ls -A").out == "m.dbn\nm.dbn.checkpoint\nnet.yaml\n");
}

}  // namespace dbn::test
