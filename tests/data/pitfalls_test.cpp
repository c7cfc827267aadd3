#include <fcntl.h>
#include <unistd.h>

#include <dbn/data/table_writer.hpp>

#include "files.hpp"

namespace dbn::test {
namespace {

TEST_CASE("a header that comes again is left out") {
  Transcript said;
  CHECK(show(read_as("t.csv", "a,b\n1,2\n3,4\na,b\n5,6\n", {}, said).table) ==
        "a b / 1 2 / 3 4 / 5 6");
  check_mentions(said.notes, {"repeated header in line 4"});
  CHECK(read_as("t.csv", "0,1\n0,1\n1,0\n", {.header = true}).rows() == 2);
}

TEST_CASE("a row of delimiters alone is one of missing cells if data follows it") {
  const auto shown = [](std::string_view text) { return show(read_as("t.csv", text).table); };
  CHECK(shown("a,b\n1,2\n,\n3,4\n\n,\n5,6\n,\n") == "a b / 1 2 / _ _ / 3 4 / _ _ / 5 6");
  CHECK(shown("a\tb\r\n\t\r\n1\t2\r\n\t\r\n") == "a b / _ _ / 1 2");
  CHECK(shown("a b\n1 2\n \n3 4\n") == "a b / 1 2 / 3 4");
  CHECK(shown("a,b\n1,2\n3,4\n,\na,b\n5,6\n") == "a b / 1 2 / 3 4 / 5 6");
  CHECK(shown("name,n\nx,1\ny,2\n,\nTotal,3\n") == "name n / <x> 1 / <y> 2");
}

TEST_CASE("labels may have the header that pandas gives a series") {
  const Folder folder;
  const auto inputs = folder.write("x.csv", "a,b\n1,2\n3,4\n");
  CHECK(show(*Data::read(inputs, folder.write("y.csv", "0\n1\n2\n")).labels) == "0 / 1 / 2");
  CHECK(show(*Data::read(inputs, folder.write("y.csv", "0\n1\n\n")).labels) == "x1 / 0 / 1");
}

TEST_CASE("a zip archive is refused as one") {
  check_refused([] { read_as("x.npz", "PK\3\4rest"); }, {"zip archive", "numpy.save"});
}

TEST_CASE("a dash is standard input, and /dev/stdout needs no ending") {
  const Folder folder;
  const int kept = dup(STDIN_FILENO);
  const int file = open(folder.write("t", "a,b\n1,2\n").c_str(), O_RDONLY);
  dup2(file, STDIN_FILENO);
  CHECK(show(Data::read("-").table) == "a b / 1 2");
  dup2(kept, STDIN_FILENO);
  close(file);
  close(kept);
  CHECK(TableWriter::open("/dev/stdout", {"a"}, 1) != nullptr);
}

}  // namespace
}  // namespace dbn::test
