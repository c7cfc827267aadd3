#include <dbn/store/archive.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>

#include "support/helpers.hpp"

namespace dbn::test {
namespace {

// A second writer of the format, from docs/model-file.md alone.

std::string number(std::uint64_t value, int bytes = 8) {
  std::string field;
  for (int at = 0; at < bytes; ++at) field += static_cast<char>(value >> (8 * at));
  return field;
}

std::string text(const std::string& bytes) { return number(bytes.size()) + bytes; }
std::string real(float value) { return number(std::bit_cast<std::uint32_t>(value), 4); }

std::string with_checksum(const std::string& bytes) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xEDB88320);
  }
  return bytes + number(~crc, 4);
}

std::string sealed(const std::string& content, std::uint32_t version = 1) {
  return with_checksum("\211DBN\r\n\032\n" + number(content.size()) + number(version, 4)) +
         with_checksum(content);
}

Archive sample() {
  Archive archive{.texts = {{"empty", ""}, {"spec", "seed: 1"}}};
  archive.tensors["none"] = Tensor(0, 3);
  archive.tensors["w"] = Tensor(1, 2, 1.5F);
  archive.tensors["w"](0, 1) = -2;
  return archive;
}

Archive random_archive(std::mt19937& random) {
  const auto bytes = [&](unsigned most) {
    std::string result(random() % most, ' ');
    for (char& byte : result) byte = static_cast<char>(random());
    return result;
  };
  Archive archive;
  for (auto left = random() % 5; left > 0; --left) archive.texts[bytes(4)] = bytes(10'000);
  for (auto left = random() % 5; left > 0; --left) {
    std::uniform_int_distribution<Index> side(0, 70);
    Tensor tensor(side(random), side(random));
    for (float& value : tensor.values) {
      value = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
      if (!std::isfinite(value)) value = -0.0F;
    }
    archive.tensors[bytes(4)] = tensor;
  }
  return archive;
}

void check_bytes_refused(const std::string& bytes, const std::string& reason) {
  check_refused([&] { archive_from_bytes(bytes, "m.dbn"); }, {"m.dbn: ", reason});
}

}  // namespace

TEST_CASE("the bytes are those of the documented layout") {
  const std::string expected =
      sealed(number(2) + text("empty") + text("") + text("spec") + text("seed: 1") + number(2) +
             text("none") + number(0) + number(3) + text("w") + number(1) + number(2) + real(1.5F) +
             real(-2));
  CHECK(archive_to_bytes(sample()) == expected);
  CHECK(archive_from_bytes(expected, "m.dbn") == sample());
}

TEST_CASE("random archives come back bit for bit") {
  const Folder folder;
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Archive archive = random_archive(random);
    save_archive(archive, folder / "m.dbn");
    const Archive loaded = load_archive(folder / "m.dbn");
    CHECK(loaded == archive);
    CHECK(archive_to_bytes(loaded) == read_bytes(folder / "m.dbn"));
  }
}

TEST_CASE("a file that is cut at any offset, or extended, is refused") {
  const Folder folder;
  const std::string whole = archive_to_bytes(sample());
  for (std::size_t size = 0; size < whole.size(); ++size) {
    check_refused([&] { load_archive(folder.write("m.dbn", whole.substr(0, size))); },
                  {"m.dbn: ", size == 0 ? "empty" : "cut short"});
  }
  check_bytes_refused(whole + '\n', "too long");
}

TEST_CASE("a file with any byte changed is refused") {
  const std::string whole = archive_to_bytes(sample());
  for (std::size_t at = 0; at < whole.size(); ++at) {
    for (const int bits : {1, 2, 4, 8, 16, 32, 64, 128, 255}) {
      std::string changed = whole;
      changed[at] = static_cast<char>(changed[at] ^ bits);
      check_bytes_refused(changed, at < 8 ? "another kind" : "damaged");
    }
  }
}

TEST_CASE("a later format has its own message") {
  check_bytes_refused(sealed("anything", 2),
                      "has format 2, but this Deepbelief reads formats up to 1");
}

TEST_CASE("content is checked even when its checksum is right") {
  const std::uint64_t huge = std::uint64_t{1} << 62;
  const std::string tensor = number(0) + number(1) + text("w");
  check_bytes_refused(sealed(""), "past the end");
  check_bytes_refused(sealed(number(huge)), "past the end");
  check_bytes_refused(sealed(number(1) + number(huge)), "past the end");
  check_bytes_refused(sealed(tensor + number(1 << 30) + number(1 << 30)), "past the end");
  check_bytes_refused(sealed(tensor + number(huge) + number(4)), "too large");
  check_bytes_refused(sealed(tensor + number(0) + number(huge)), "too large");
  check_bytes_refused(sealed(tensor + number(1) + number(1) + real(NAN)), "not finite");
  check_bytes_refused(sealed(number(2) + text("a") + text("") + text("a") + text("") + number(0)),
                      "out of order");
  check_bytes_refused(sealed(number(0) + number(0) + "x"), "follow the last entry");
}

TEST_CASE("a tensor that could not be read back is never saved") {
  const Folder folder;
  const auto path = folder.write("m.dbn", "earlier");
  Archive archive = sample();
  for (const float value : {NAN, -std::numeric_limits<float>::infinity()}) {
    archive.tensors["w"](0, 1) = value;
    CHECK_THROWS_WITH_AS(save_archive(archive, path),
                         "not saved: 'w' holds a value that is not finite", Error);
  }
  archive.tensors["w"].values.pop_back();
  CHECK_THROWS_WITH_AS(save_archive(archive, path),
                       "not saved: 'w' has the shape 1 x 2 and 1 value", Error);
  CHECK(read_bytes(path) == "earlier");
}

TEST_CASE("a path that holds no model is named") {
  const Folder folder;
  check_refused([&] { load_archive(folder / "m.dbn"); }, {"m.dbn", "No such file"});
  check_refused([&] { load_archive(folder.path()); }, {"regular file"});
  check_refused([&] { load_archive(folder.write("a.csv", "x\n1\n")); }, {"a.csv", "another kind"});
}

}  // namespace dbn::test
