#include <dbn/data/frame.hpp>

#include "files.hpp"

namespace dbn::test {
namespace {

TEST_CASE("tables in memory") {
  Tensor values(2, 2);
  values.values = {1, NAN, 0.1F, 4};
  const Table owning(values, {"a", "b"});
  CHECK(owning.missing(0, 1));
  CHECK(owning.text(1, 0) == "0.1");
  CHECK(owning.place(1, 1) == "data, row 2, column 'b'");
  CHECK(Table::view(values.values, 2).float_row(1) == &values(1, 0));
  CHECK(show(Table::from_cells({"a", "b"}, {{"1.5", "x,\"y\""}, {"", ""}, {"-2", "=z"}})) ==
        "a b / 1.5 <x,\"y\"> / _ _ / -2 <=z>");
  CHECK(show(Table::from_cells({}, {{""}, {"p"}})) == "x1 / _ / <p>");

  check_refused([&] { Table::view(values.values, 3); }, {"4 values", "3 columns"});
  check_refused([&] { return Table(values, {"a"}); }, {"1 name", "2 columns"});
  check_refused([] { Table::from_cells({"a", "b"}, {{"1"}}); }, {"row 1", "2 cells"});
  check_refused([&] { return Data(owning, owning.select({0})); }, {"2 rows", "1 label"});
}

TEST_CASE("a frame's cells mean what a CSV file's would") {
  const std::vector<double> numbers{1.5, NAN, -2};
  CodedColumn words{{" b", "NA", "7"}, {2, 1, 0}};
  const CodedColumn placeholders{{"None", "3"}, {0, 1, -1}};
  const Table frame = frame_table({"x", "y", "z"}, {numbers, words, placeholders});
  CHECK(show(frame) == "x y z / 1.5 7 _ / _ _ 3 / -2 <b> _");
  CHECK(frame.text(1, 0).empty());
  CHECK(frame.text_count(1) == 1);

  words.literal = true;
  CHECK(show(frame_table({}, {words})) == "x1 / 7 / <NA> / < b>");

  check_refused([&] { frame_table({"x"}, {numbers, words}); }, {"1 name", "2 columns"});
  check_refused([&] { frame_table({}, {numbers, std::vector{1.0}}); }, {"'x2'", "1 row", "3"});
  check_refused([] { frame_table({}, {CodedColumn{{"a"}, {1}}}); }, {"'x1'", "code 1"});
}

TEST_CASE("a frame's texts settle their decimal mark, and its numbers have no say") {
  const std::vector<double> numbers{1.5, 2, 3};
  const CodedColumn rates{{"26,5", "-"}, {0, 1, -1}};
  const CodedColumn doubtful{{"1,234"}, {0, 0, 0}};
  const Table frame = frame_table({"x", "y", "z"}, {numbers, rates, doubtful});
  CHECK(show(frame) == "x y z / 1.5 26.5 1.234 / 2 _ 1.234 / 3 _ 1.234");
  CHECK(frame.text_count(1) == 0);
  check_refused([&] { frame_table({}, {numbers, doubtful}); }, {"'x2'", "'1,234'", "convert"});
}

TEST_CASE("a sparse table checks its matrix") {
  SparseMatrix matrix{.columns = 4, .starts = {0, 2}, .indices = {0, 2}, .values = {5, 6}};
  std::vector<double> part(2, -1);
  Table(matrix).numbers(0, 1, part);
  CHECK(part == std::vector<double>{0, 6});
  CHECK(Table(matrix).name(0) == "x1");
  CHECK(Table(matrix, 0).name(0) == "x0");
  for (const std::int32_t second : {0, 4}) {
    matrix.indices[1] = second;
    check_refused([&] { return Table(matrix); }, {"row 1", "rising indices"});
  }
  matrix.starts.back() = 3;
  check_refused([&] { return Table(matrix); }, {"row starts"});
}

TEST_CASE("selections compose, and keep each row's place") {
  const Table table = read_as("a.csv", "a\n10\n11\n12\n").table;
  const Data picked = Data(table, table).select({2, 0, 1}).select({0, 0, 1});
  CHECK(show(picked.table) == "a / 12 / 12 / 10");
  CHECK(show(*picked.labels) == "a / 12 / 12 / 10");
  check_mentions(picked.table.place(1, 0), {"line 4"});
  check_refused([&] { table.select({3}); }, {"3 rows"});
}

}  // namespace
}  // namespace dbn::test
