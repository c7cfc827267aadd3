#include <unistd.h>

#include <array>

#include "files.hpp"

namespace dbn::test {
namespace {

using namespace std::string_literals;

std::string npy(std::string_view type, std::string_view shape, std::string_view values,
                std::string_view fortran = "False", char version = 1) {
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::string length(length_bytes, '\0');
  length[0] = static_cast<char>(120 - length_bytes);
  const std::string fields =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}", type, fortran, shape);
  return fmt::format("\x93NUMPY{}{}{}{:<{}}\n{}", version, '\0', length, fields, 119 - length_bytes,
                     values);
}

Table array(std::string_view bytes) { return read_as("array", bytes).table; }

void check_array_refused(std::string_view bytes, const std::vector<std::string>& parts) {
  check_refused([&] { array(bytes); }, parts);
}

const std::string images = "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\xFF"s;

TEST_CASE("IDX images stay bytes") {
  const Table table = array(images);
  CHECK(show(table) == "x1 x2 / 1 2 / 3 255");
  CHECK(table.layout() == Table::Layout::bytes);
  CHECK(table.row_shape() == std::vector<Index>{1, 2});
  CHECK(table.byte_row(1)[1] == 255);
  CHECK(table.float_row(0) == nullptr);
}

TEST_CASE("each IDX type") {
  const auto one = [](char type, const std::string& value) {
    return array("\0\0"s + type + "\1\0\0\0\1"s + value).number(0, 0);
  };
  CHECK(one(0x09, "\xFE") == -2);
  CHECK(one(0x0B, "\xFF\0"s) == -256);
  CHECK(one(0x0C, "\0\1\0\2"s) == 65538);
  CHECK(one(0x0D, "\x3F\xC0\0\0"s) == 1.5);
  CHECK(one(0x0E, "\xC0\x04\0\0\0\0\0\0"s) == -2.5);
}

TEST_CASE("each .npy type, in both byte orders") {
  const std::vector<std::array<std::string, 3>> cases{
      {"b1", "\1", "1"},
      {"u1", "\xFE", "254"},
      {"i1", "\xFE", "-2"},
      {"u2", "\xFF\0"s, "65280"},
      {"i2", "\xFF\0"s, "-256"},
      {"u4", "\x80\0\0\1"s, "2147483649"},
      {"i4", "\x80\0\0\1"s, "-2147483647"},
      {"u8", "\x80\0\0\0\0\0\0\1"s, "9223372036854775809"},
      {"i8", "\x80\0\0\0\0\0\0\1"s, "-9223372036854775807"},
      {"f2", "\xC1\0"s, "-2.5"},
      {"f2", "\x02\0"s, "3.0517578e-05"},
      {"f4", "\x3D\xCC\xCC\xCD", "0.1"},
      {"f8", "\xC0\x04\0\0\0\0\0\0"s, "-2.5"}};
  for (const auto& [type, big_endian, text] : cases) {
    const std::string little_endian(big_endian.rbegin(), big_endian.rend());
    for (const Table& table : {array(npy("'>" + type + "'", "(1,)", big_endian)),
                               array(npy("'<" + type + "'", "(1,)", little_endian))}) {
      CHECK(table.text(0, 0) == text);
      CHECK(table.number(0, 0) / std::stod(text) == doctest::Approx(1));
    }
  }
  CHECK(show(array(npy("'>f2'", "(2,)", "\x7C\0\x7E\0"s))) == "x1 / inf / _");
}

TEST_CASE(".npy versions, shapes and orders") {
  const std::string values = "\1\2\3\4\5\6\7\10\11\12\13\14";
  for (const char version : {1, 2, 3}) {
    CHECK(show(array(npy("'|i1'", "(2, 2)", "\1\2\3\4", "False", version))) == "x1 x2 / 1 2 / 3 4");
  }
  const Table fortran = array(npy("'|u1'", "(2, 2, 3)", values, "True"));
  CHECK(show(fortran) == "x1 x2 x3 x4 x5 x6 / 1 5 9 3 7 11 / 2 6 10 4 8 12");
  CHECK(fortran.row_shape() == std::vector<Index>{2, 3});
  CHECK(fortran.layout() == Table::Layout::array);
  CHECK(fortran.byte_row(0) == nullptr);
  CHECK(array(npy("'<f4'", "(1L, 1L)", "\0\0\xC0\x3F"s)).float_row(0)[0] == 1.5F);
  CHECK(array(npy("'>f4'", "(1, 1)", "\x3F\xC0\0\0"s)).float_row(0) == nullptr);
}

TEST_CASE("an array larger than memory is mapped") {
  constexpr Index rows = Index{1} << 26;
  const Folder folder;
  const auto path = folder.write("a.npy", npy("'<f4'", fmt::format("({}, 1024)", rows), ""));
  std::filesystem::resize_file(path, 128 + rows * 1024 * 4);  // a hole of 256 GiB
  const Table table = Data::read(path).table;
  CHECK(table.rows() == rows);
  CHECK(table.number(rows - 1, 1023) == 0);
}

TEST_CASE("arrays that are cut, too long or of no use are refused") {
  for (const std::string& whole : {images, npy("'|u1'", "(2,)", "\1\2")}) {
    for (std::size_t size = 6; size < whole.size(); ++size) {
      check_array_refused(whole.substr(0, size), {"cut short"});
    }
    check_array_refused(whole + '\0', {"too long"});
  }
  check_array_refused(npy("'|O'", "(1,)", "x"), {"Python objects", "astype"});
  check_array_refused(npy("'<U1'", "(1,)", "abcd"), {"texts"});
  check_array_refused(npy("'<c8'", "(1,)", "abcdefgh"), {"'<c8'"});
  check_array_refused(npy("[('a', '<f4')]", "(1,)", "abcd"), {"structured"});
  check_array_refused(npy("'|u1'", "()", "x"), {"dimensions"});
  check_array_refused(npy("'|u1'", "(0, 3)", ""), {"empty"});
  check_array_refused(npy("'|u1'", "(-1,)", "x"), {"'shape'"});
  check_array_refused(npy("'<f8'", "(2305843009213693953,)", "abcdefgh"), {"cut short"});
  check_array_refused(npy("'|u1'", "(1, 4294967296, 4294967296)", "x"), {"16,777,216 columns"});
  check_array_refused(npy("'|u1'", "(1,)", "x", "False", 4), {"version"});
  check_array_refused("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, {"header", "limit"});
  check_refused([] { read_as("a.npy", "1,2\n"); }, {"a.npy", "does not start as"});
}

TEST_CASE("a pipe is read, and a path that holds no file is refused") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  REQUIRE(write(ends[1], images.data(), images.size()) == std::ssize(images));
  close(ends[1]);
  CHECK(show(Data::read(fmt::format("/dev/fd/{}", ends[0])).table) == "x1 x2 / 1 2 / 3 255");
  close(ends[0]);
  const Folder folder;
  check_refused([&] { Data::read(folder / "absent.csv"); }, {"absent.csv", "No such file"});
  check_refused([&] { Data::read(folder.path()); }, {"directory"});
}

}  // namespace
}  // namespace dbn::test
