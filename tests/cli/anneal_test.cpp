#include <array>
#include <csignal>
#include <set>
#include <thread>

#include "support/process.hpp"

namespace dbn::test {

TEST_CASE("anneal prints the best state and its energy in each format") {
  const Folder folder;
  folder.write("q.txt", "0 0 -1\n1 1 -2.5\n0 1 2\n1 0 2\n2 2 -0.25\n");
  const Outcome qubo = run_ok(folder, "gzip -c q.txt | dbn anneal -");
  CHECK(qubo.out == "energy  -2.75\nstate   0 1 1\n");
  check_mentions(qubo.err, {"weights are added (1 time)", "3 variables, 1 coupling"});
  CHECK(run_ok(folder, "dbn anneal q.txt --format ising --method tempering --json").out ==
        "{\"energy\":-5.75,\"state\":[-1,1,1]}\n");
  folder.write("g.txt", "3 3\n1 2 1\n2 3 2\n1 3 4\n");
  run_ok(folder, "dbn anneal g.txt --format maxcut --hot 5 --cold 0.1 -o cut.json");
  CHECK(read_bytes(folder / "cut.json").starts_with("{\"energy\":-6,\"cut\":6,\"state\":["));
  for (const char* wrong : {"g.txt", "q.txt -o q.txt", "q.txt --hot warm", "absent.txt"}) {
    CHECK(run(folder, std::string("dbn anneal ") + wrong).status == 2);
  }
}

TEST_CASE("Ctrl-C ends annealing with the best state so far") {
  const Folder folder;
  folder.write("q.txt", "0 0 -1\n1 1 -2\n0 1 4\n");
  const Process process(folder, "exec dbn anneal q.txt --sweeps 1000000000");
  while (process.errors_so_far().empty()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  process.send(SIGINT);
  const Outcome outcome = process.wait();
  CHECK(outcome.status == 1);
  CHECK(outcome.out == "energy  -2\nstate   0 1\n");
  check_mentions(outcome.err, {"stopped early"});
}

TEST_CASE("the sudoku example fills the grid by the rules and keeps the clues") {
  const Folder folder;
  const std::string script = read_bytes(DBN_SOURCE_DIR "/examples/sudoku.sh");
  const std::string puzzle = script.substr(script.find("${1:-") + 5, 81);
  const auto rows = split(run_ok(folder, R"("$SOURCE/examples/sudoku.sh")").out);
  std::array<std::set<char>, 27> groups;
  for (int cell = 0; cell < 81; ++cell) {
    const int row = cell / 9, column = cell % 9;
    const char digit = rows.at(row).at(column);
    CHECK((puzzle[cell] == '.' || puzzle[cell] == digit));
    for (const int group : {row, 9 + column, 18 + row / 3 * 3 + column / 3}) {
      groups[group].insert(digit);
    }
  }
  for (const std::set<char>& group : groups) CHECK(group.size() == 9);
}

}  // namespace dbn::test
