#include "files.hpp"

namespace dbn::test {
namespace {

TEST_CASE("LIBSVM stays sparse, and is known by its content") {
  Transcript said;
  const Data data =
      read_as("a.txt", "# words\n+1 qid:3 3:0.5 1:2 # one\r\n\n-1\n7\t2:1 2:4 3:0\n", {}, said);
  CHECK(data.table.layout() == Table::Layout::sparse);
  CHECK(show(data.table) == "x1 x2 x3 / 2 0 0.5 / 0 0 0 / 0 5 0");
  CHECK(data.table.sparse_row(2).indices.size() == 1);
  CHECK(show(*data.labels) == "x1 / 1 / -1 / 7");
  CHECK(data.labels->text(0, 0) == "+1");
  check_mentions(data.table.place(2, 1), {"a.txt, line 5, column 'x2'"});
  check_mentions(data.labels->place(1, 0), {"a.txt, line 4"});
  check_mentions(said.notes, {"added"});
}

TEST_CASE("LIBSVM columns are named by their index as written") {
  const Table from_zero = read_as("a.svm", "1 0:5 2:6\n").table;
  const Table from_one = read_as("a.svm", "1 2:6\n").table;
  CHECK(show(from_zero) == "x0 x1 x2 / 5 0 6");
  CHECK(show(from_one) == "x1 x2 / 0 6");
  CHECK(from_zero.first_index() == 0);
  CHECK(from_one.first_index() == 1);
}

TEST_CASE("without labels, an empty LIBSVM line is an empty row") {
  const Data data = read_as("a.svm", "1:1\n\n2:3\n");
  CHECK(show(data.table) == "x1 x2 / 1 0 / 0 0 / 0 3");
  CHECK_FALSE(data.labels.has_value());
}

TEST_CASE("malformed LIBSVM is refused with its line") {
  for (const std::string word : {"3", "a:1", "-1:1", "2:", "2:x", ":1", "2:nan"}) {
    check_refused([&] { read_as("a.svm", "1 1:1\n1 " + word); }, {"line 2", "INDEX:VALUE", word});
  }
  check_refused([] { read_as("a.svm", "1 16777217:1"); }, {"line 1", "16,777,216"});
  check_refused([] { read_as("a.svm", "1 99999999999999999999:1"); }, {"limit"});
  check_refused([] { read_as("a.svm", "1 1:1e39"); }, {"32-bit"});
  check_refused([] { read_as("a.svm", "1,2 1:1"); }, {"one label"});
  check_refused([] { read_as("a.svm", "1 1:1\n2:1"); }, {"line 2", "label"});
  check_refused([] { read_as("a.svm", "# nothing\n"); }, {"no rows"});
}

}  // namespace
}  // namespace dbn::test
