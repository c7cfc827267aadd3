#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdio>
#include <random>

#include <dbn/data/limits.hpp>
#include <dbn/data/table_writer.hpp>

#include "files.hpp"

namespace dbn::test {
namespace {

using Texts = std::vector<std::string>;

void write_all(const std::filesystem::path& path, const Texts& names, Index rows,
               const std::vector<ColumnBlock>& blocks) {
  const auto writer = TableWriter::open(path, names, rows);
  writer->write(blocks);
  writer->finish();
}

/// Awkward in every way but padding, which the reader trims.
std::string random_text(std::mt19937& random) {
  static const Texts pieces{"'", "'",   "=", "+", "-", "@",   "\"",  ",",   ";",
                            "|", "a b", "é", "#", "7", "\tt", "\rr", "n\nn"};
  std::string text;
  for (unsigned count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

TEST_CASE("texts stay texts in a spreadsheet, and numbers are left alone") {
  const Folder folder;
  const Texts texts{"=1+1", "-1", "+2.5", "-x", "@a", "'=b", "'tis", "\tc", "a,\"b\"", ""};
  const std::vector<double> numbers{-1, 0.1, 1e-7, 100000, 1e300, NAN, 0, 0, 0, NAN};
  write_all(folder / "a.csv", {"=name", "-1"}, 10, {texts, numbers});
  CHECK(read_bytes(folder / "a.csv") ==
        "'=name,\"-1\"\n'=1+1,-1\n-1,0.1\n+2.5,1e-07\n'-x,100000\n'@a,1e+300\n''=b,\n'tis,0\n"
        "\"'\tc\",0\n\"a,\"\"b\"\"\",0\n,\"\"\n");
}

TEST_CASE("random texts come back as they were written") {
  const Folder folder;
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Index rows = 1 + random() % 12;
    std::vector<Texts> columns(1 + random() % 20, Texts(rows));
    Texts names;
    for (Texts& column : columns) {
      names.push_back(fmt::format("{}c{}", random_text(random), names.size()));
      for (std::string& cell : column) cell = random_text(random);
    }
    const auto path = folder / (trial % 2 == 0 ? "a.csv" : "a.tsv");
    write_all(path, names, rows, {columns.begin(), columns.end()});
    INFO(read_bytes(path));
    const Table table = Data::read(path, {}, {.decimal = '.', .expected_names = names}).table;
    REQUIRE(table.rows() == rows);
    REQUIRE(table.columns() == std::ssize(columns));
    for (Index c = 0; c < table.columns(); ++c) {
      REQUIRE(table.name(c) == names[c]);
      for (Index r = 0; r < rows; ++r) REQUIRE(table.text(r, c) == columns[c][r]);
    }
  }
}

TEST_CASE("random floats come back bit for bit, in each format and shape") {
  const Folder folder;
  std::mt19937 random(2);
  for (const char* name : {"a.csv", "a.TSV", "a.csv.gz", "a.tsv.gz", "a.npy"}) {
    for (const auto& [rows, columns] : {std::pair{1, 1}, {1, 9}, {300, 1}, {17, 8}, {150, 257}}) {
      Tensor values(rows, columns);
      for (float& value : values.values) {
        value =
            random() % 9 == 0 ? NAN : std::bit_cast<float>(static_cast<std::uint32_t>(random()));
      }
      Texts names;
      for (Index c = 0; c < columns; ++c) names.push_back(fmt::format("h{}", c));
      const auto writer = TableWriter::open(folder / name, names, Index{2} * rows);
      const std::array<ColumnBlock, 1> blocks{&values};
      writer->write(blocks);
      writer->write(blocks);
      writer->finish();

      const Table table = Data::read(folder / name).table;
      REQUIRE(table.rows() == 2 * rows);
      REQUIRE(table.columns() == columns);
      Index wrong = 0;
      for (Index r = 0; r < table.rows(); ++r) {
        for (Index c = 0; c < columns; ++c) {
          const float value = values(r % rows, c);
          wrong += std::isnan(value) ? !table.missing(r, c)
                                     : static_cast<float>(table.number(r, c)) != value;
        }
      }
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("numbers as names come back as names") {
  const Folder folder;
  const Tensor values(1, 2, 1);
  write_all(folder / "a.csv", {"-1", "7"}, 1, {&values});
  CHECK(show(Data::read(folder / "a.csv").table) == "-1 7 / 1 1");
}

TEST_CASE(".npy holds doubles if it must, and no texts") {
  const Folder folder;
  const Tensor floats(2, 1, 0.5);
  const std::vector<double> doubles{0.1, 1e300};
  write_all(folder / "a.npy", {"a", "b", "c"}, 2, {Texts{"-7", ""}, doubles, &floats});
  CHECK(show(Data::read(folder / "a.npy").table) == "x1 x2 x3 / -7 0.1 0.5 / _ 1e+300 0.5");
  check_mentions(read_bytes(folder / "a.npy"), {"'<f8'", "(2, 3)"});
  for (const std::string text : {"pear", "9007199254740993"}) {
    check_refused([&] { write_all(folder / "b.npy", {"y"}, 1, {Texts{text}}); }, {"'y'", text});
  }
  CHECK_FALSE(exists(folder / "b.npy"));
}

TEST_CASE("a result that fails leaves the earlier file") {
  const Folder folder;
  const auto path = folder.write("a.csv", "earlier");
  const Tensor values(2, 1);
  check_refused([&] { write_all(path, {"a"}, 3, {&values}); }, {"3 rows got 2"});
  check_refused([&] { write_all(path, {"a", "b"}, 2, {&values}); }, {"2 columns got 1"});
  check_refused([&] { write_all(path, {"a", "b"}, 2, {&values, Texts{"x"}}); }, {"differ in rows"});
  CHECK(read_bytes(path) == "earlier");
  check_refused([&] { TableWriter::open(folder / "a.xlsx", {"a"}, 1); }, {"a.xlsx", ".csv"});
  check_refused([&] { TableWriter::open(folder / "no/a.csv", {"a"}, 1); }, {"no/a.csv"});
}

TEST_CASE("a full standard output is reported") {
  std::fflush(stdout);
  const int saved = dup(STDOUT_FILENO);
  const int full = open("/dev/full", O_WRONLY);
  dup2(full, STDOUT_FILENO);
  std::string message;
  try {
    write_all({}, {"a"}, 1, {Texts{"x"}});
  } catch (const Error& error) {
    message = error.what();
  }
  dup2(saved, STDOUT_FILENO);
  close(saved);
  close(full);
  std::clearerr(stdout);
  check_mentions(message, {"standard output", "No space"});
}

TEST_CASE("gzip that is cut or damaged is refused, as is a text past the limit") {
  const Folder folder;
  const Tensor values(50, 1, 1);
  write_all(folder / "a.csv.gz", {"a"}, 50, {&values});
  std::string packed = read_bytes(folder / "a.csv.gz");
  // Some zlibs need four bytes to know gzip.
  for (std::size_t size = 4; size < packed.size(); ++size) {
    check_refused([&] { read_as("a.csv.gz", packed.substr(0, size)); }, {"a.csv.gz", "cut short"});
  }
  packed[packed.size() - 6] ^= 1;
  check_refused([&] { read_as("a.csv.gz", packed); }, {"damaged"});

  const auto path = folder.write("a.csv", "a\n1\n");
  std::filesystem::resize_file(path, limits::text_file_bytes + 1);
  check_refused([&] { Data::read(path); }, {"limit"});
}

}  // namespace
}  // namespace dbn::test
