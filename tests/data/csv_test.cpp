#include <dbn/compute/threads.hpp>
#include <dbn/data/limits.hpp>

#include "files.hpp"

namespace dbn::test {
namespace {

using namespace std::string_view_literals;

Table csv(std::string_view text, const ReadOptions& options = {}) {
  return read_as("a.csv", text, options).table;
}

void check_reads(std::string_view text, const std::string& expected,
                 const ReadOptions& options = {}) {
  INFO(std::string(text));
  CHECK(show(csv(text, options)) == expected);
}

void check_csv_refused(std::string_view text, const std::vector<std::string>& parts,
                       const ReadOptions& options = {}) {
  check_refused([&] { csv(text, options); }, parts);
}

TEST_CASE("every way to save a table gives that table") {
  for (const std::string_view text : {
           "name,size,n\npear,1.5,2\nfig,-3,1200\n",
           "name,size,n\npear,1.5,2\nfig,-3,1200",
           "name,size,n\r\npear,1.5,2\r\nfig,-3,1200\r\n",
           "name,size,n\rpear,1.5,2\rfig,-3,1200\r",
           "name,size,n\r\r\npear,1.5,2\r\r\nfig,-3,1200\r\r\n",
           "\xEF\xBB\xBFname,size,n\npear,1.5,2\nfig,-3,1200\n",
           "name\tsize\tn\npear\t1.5\t2\nfig\t-3\t1200\n",
           "name|size|n\npear|1.5|2\nfig|-3|1200\n",
           "name   size  n\n pear 1.5\t2 \nfig  -3 1200\n",
           "name;size;n\npear;1,5;2\nfig;-3;1.200\n",
           "name;size;n\npear;1.5;2\nfig;-3;1200\n",
           "sep=;\nname;size;n\npear;1,5;2\nfig;-3;1 200\n",
           "name,size,n\npear,\"1,5\",2\nfig,-3,1200\n",
           "name,size,n\npear,1.5,2\nfig,-3,\"1,200\"\n",
           "\"name\",\"size\",\"n\"\n\"pear\",\"1.5\",\"2\"\n\"fig\",\"-3\",\"1200\"\n",
           " name , size,n\n \"pear \" , 1.5 ,2\nfig\u00A0,\t-3,1200 \n",
           "\nname,size,n\n\npear,1.5,2\n,\n  \nfig,-3,1200\n,,\n\n",
           "name,size,n,\npear,1.5,2,\nfig,-3,1200,\n",
           "name,size,n\npear,1.5,2,\nfig,-3,1200,\n",
           "name,size,n,,\npear,1.5,2\nfig,-3,1200\n",
           "Fruit, by size\n\nname,size,n\npear,1.5,2\nfig,-3,1200\n",
           "Fruit,,\nYear:,2024,\n,,\nname,size,n\npear,1.5,2\nfig,-3,1200\n",
           "# fruit, \"by size\n# a,b,c\nname,size,n\npear,1.5,2\nfig,-3,1200\n",
           "# name,size,n\npear,1.5,2\nfig,-3,1200\n",
           ",name,size,n\n0,pear,1.5,2\n1,fig,-3,1200\n",
           ",Unnamed: 0,name,size,n\n0,0,pear,1.5,2\n1,1,fig,-3,1200\n",
           "name,size,n\n,cm,pieces\npear,1.5,2\nfig,-3,1200\n",
           "name,size,n\npear,1.5,2\nfig,-3,1200\nTotal,-1.5,1202\n",
           "name,size,n\npear,+15e-1,200%\nfig,\u22123,1'200\n",
           "name,size,n\npear,$1.50,2 €\nfig,($3.00),\"$1,200\"\n",
       }) {
    check_reads(text, "name size n / <pear> 1.5 2 / <fig> -3 1200");
  }
}

TEST_CASE("encodings") {
  check_reads("\xFF\xFE\xE9\0\n\0001\0"sv, "é / 1");
  check_reads("\xFE\xFF\0\xE9\0\n\0001"sv, "é / 1");
  check_reads("\xE9\n1\n", "é / 1", {.encoding = "windows-1252"});
  check_csv_refused("a\n1\n\xE9\n", {"a.csv, line 3", "UTF-8", "--encoding"});
  check_csv_refused("a\0\n\0"sv, {"zero bytes", "--encoding"});
  check_csv_refused("a\n1\n", {"'runes' is unknown"}, {.encoding = "runes"});
}

TEST_CASE("quotes hold delimiters, quotes and line breaks") {
  const Table table = csv("a,b\n\"x,\"\"y\"\"\r\nz\",1\n5\" disk,2\n\"Hi\" she said,3\n");
  CHECK(show(table) == "a b / <x,\"y\"\r\nz> 1 / <5\" disk> 2 / <\"Hi\" she said> 3");
  check_mentions(table.place(1, 1), {"a.csv, line 4, column 'b'"});
}

TEST_CASE("a header is told from data") {
  check_reads("1,2\n3,4\n", "x1 x2 / 1 2 / 3 4");
  check_reads("0,1,2\n3,4,5\n", "x1 x2 x3 / 0 1 2 / 3 4 5");
  check_reads("1.5,2,3", "x1 x2 x3 / 1.5 2 3");
  check_reads("7", "x1 / 7");
  check_reads("ann,1\nbob,2\n", "x1 x2 / <ann> 1 / <bob> 2");
  check_reads("<5,1\n7,2\n", "x1 x2 / <<5> 1 / 7 2");
  check_reads("?,1\n7,2\n", "x1 x2 / _ 1 / 7 2");
  check_reads("p,x\ne,x\n", "x1 x2 / <p> <x> / <e> <x>");
  check_reads("1,5;2,5\n3,5;4\n", "x1 x2 / 1.5 2.5 / 3.5 4");
  check_reads("1,a|b,2\n3,c|d,4\n", "x1 x2 x3 / 1 <a|b> 2 / 3 <c|d> 4");
  check_reads("Report,,\n1,5,2\n3,4,5\n", "x1 x2 x3 / 1 5 2 / 3 4 5");
  check_reads("colour,size\nred,big\n", "colour size / <red> <big>");
  check_reads("0,1,2\n.5,.2,.1\n", "0 1 2 / 0.5 0.2 0.1");
  check_reads(",0,1\n0,7,8\n", "0 1 / 7 8");
  check_reads("id,2019,2020\n1,7,3\n", "id 2019 2020 / 1 7 3");
  check_reads("# of rooms,Na\n1,2\n", "# of rooms Na / 1 2");
  check_reads("Report\n\ny\n1\n2\n", "y / 1 / 2");
  check_reads("Report\n\"\"\ny\n1\n2\n", "y / 1 / 2");
  check_reads("y,3\nfig,4\n", "y 3 / <fig> 4", {.expected_names = {"y"}});
  check_reads("1,2,\n", "x1 x2 x3 / 1 2 _", {.expected_names = {"x1", "x2", "x3"}});
  check_csv_refused("about 3,9,2\n1,7,3\n", {"line 1", "--header"});
}

TEST_CASE("options settle what a file leaves open") {
  check_reads("1,2\n3,4\n", "1 2 / 3 4", {.header = true});
  check_reads("a,b\nc,d\n", "x1 x2 / <a> <b> / <c> <d>", {.header = false});
  check_reads("a:b\n1:2\n", "a b / 1 2", {.delimiter = ':'});
  check_reads("p,q\na,b\n1,2\n", "a b / 1 2", {.skip = 1});
  check_csv_refused("price\n1,5\n2,5\n", {"line 2", "--decimal"});
  check_reads("price\n1,5\n2,5\n", "price / 1.5 / 2.5", {.decimal = ','});
  check_csv_refused("a;b\n1;1.234\n", {"line 2, column 'b'", "'1.234'", "--decimal"});
  check_csv_refused("a,b\n1,\"1,234\"\n", {"line 2, column 'b'", "'1,234'", "--decimal"});
  check_reads("a,b\n1,\"1,234\"\n", "a b / 1 1.234", {.decimal = ','});
  check_reads("a;b\n1;1.234\n", "a b / 1 1.234", {.decimal = '.'});
  check_reads("a;b\n1;1.234\n", "a b / 1 1234", {.decimal = ','});
  check_csv_refused("1\n", {"--decimal", "'x'"}, {.decimal = 'x'});
  check_csv_refused("1\n", {"delimiter", "'e'"}, {.delimiter = 'e'});
  check_csv_refused("1\n", {"--skip", "-1"}, {.skip = -1});
}

TEST_CASE("a leading dollar or pound sign speaks for decimal points, if nothing speaks against") {
  check_reads("a,b\n\"2,148\",\"$497,529\"\n", "a b / 2148 497529");
  check_reads("a\tb\n2,148\t-£5\n", "a b / 2148 -5");
  check_reads("a,b\n\"2,148\",\"$1,5\"\n", "a b / 2.148 1.5");
  check_csv_refused("a,b\n\"2,148\",5 $\n", {"'2,148'", "--decimal"});
  check_csv_refused("a;b\n1;$1.234\n", {"'$1.234'", "--decimal"});
}

TEST_CASE("missing cells, and what only looks like them or like numbers") {
  check_reads("a,b\n1,\n2,NA\n3,N/A\n4,NaN\n5,null\n6,?\n7,#N/A\n8,-inf\n",
              "a b / 1 _ / 2 _ / 3 _ / 4 _ / 5 _ / 6 _ / 7 _ / 8 -inf");
  check_reads("dose,pain,sign\n1,None,+\nNone,mild,-\n-,None,-\n",
              "dose pain sign / 1 <None> <+> / _ <mild> <-> / _ <None> <->");
  check_reads("n;a\n1;1,2,3\n2;31.01.2024\n3;12 34\n4;0x1F\n5;--1\n6;Nan\n",
              "n a / 1 <1,2,3> / 2 <31.01.2024> / 3 <12 34> / 4 <0x1F> / 5 <--1> / 6 <Nan>");
  check_reads("name,n\na,1\nb,2\nTotal,9\n", "name n / <a> 1 / <b> 2 / <Total> 9");
  check_reads("1,2,\n3,4,5\n", "x1 x2 x3 / 1 2 _ / 3 4 5");
}

TEST_CASE("cells keep their spelling") {
  const Table table = csv("a,b,c,d,e\n007,9223372036854775807,1.50,NA,x\n1,2,3,4,y\n");
  CHECK(table.text(0, 0) == "007");
  CHECK(table.text(0, 1) == "9223372036854775807");
  CHECK(table.text(0, 2) == "1.50");
  CHECK(table.text(0, 3) == "NA");
  CHECK(table.text_count(3) == 0);
  CHECK(table.text_count(4) == 2);
}

TEST_CASE("choices are reported, and a clean file needs no word") {
  Transcript said;
  read_as("a.csv", "a,b\n1,2\n", {}, said);
  CHECK(said.notes + said.warnings == "");
  read_as("a.csv", "Report\n1,5;2;3\n\n4;5;6\n", {}, said);
  check_mentions(said.notes, {"'Report'", "no header", "decimal commas", "1 empty row"});
  CHECK(show(read_as("a.csv", "a,a,,a.1\n1,2,3,4\n", {}, said).table) == "a a.2 x3 a.1 / 1 2 3 4");
  CHECK(show(read_as("a.csv", "a\n1\n\n2\n", {}, said).table) == "a / 1 / 2");
  check_mentions(said.warnings, {"'a.2'", "1 empty row"});
}

TEST_CASE("malformed files are refused with their place") {
  check_csv_refused("", {"a.csv has no rows"});
  check_csv_refused("a,b\n", {"no rows", "--header no"});
  check_csv_refused("a,b,c\n1,2,3\n4,5\n", {"line 3, column 'c'", "expected 3 cells, got 2"});
  check_csv_refused("a,b\n1,2\n3,4,5\n", {"line 3, column 'b'", "expected 2 cells, got 3"});
  check_csv_refused("a,b\n1,2,3\n4,5,6\n", {"line 2", "expected 2 cells, got 3"});
  check_csv_refused("a,b\n1,\"x\n2,y\n", {"line 2, column 'b'", "never closed"});
  check_csv_refused("a,b\n1,\"x\n2,\"y\"\n", {"line 2, column 'b'", "never closed"});
  check_csv_refused("\"a,b\n1,2\n", {"line 1", "never closed"});
}

TEST_CASE("the first fault is reported, on any number of threads") {
  std::string text = "a,b\n";
  for (int line = 2; line < 2000; ++line) text += line % 400 == 0 ? "1,2,3\n" : "1,2\n";
  for (const Index threads : {1, 2, 4}) {
    with_threads(threads, [&] { check_csv_refused(text, {"line 400,"}); });
  }
}

TEST_CASE("limits on columns and cells") {
  const ReadOptions commas{.delimiter = ','};
  check_csv_refused("1" + std::string(limits::csv_columns, ','), {"1,048,576 columns"}, commas);
  check_csv_refused("a\n" + std::string(limits::cell_bytes + 1, 'x'), {"line 2", "16 MiB"}, commas);
}

}  // namespace
}  // namespace dbn::test
