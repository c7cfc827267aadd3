#include <dbn/spec/yaml.hpp>

#include <array>
#include <random>

#include "support/helpers.hpp"

namespace dbn::test {
namespace {

Node parse(std::string_view text) { return parse_yaml(text, "net.yaml"); }

void check_yaml_refused(const std::string& text, const std::vector<std::string>& parts) {
  CAPTURE(text.substr(0, 80));
  check_refused([&] { parse(text); }, parts);
}

std::string repeat(const std::string& text, Index times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string random_text(std::mt19937& random) {
  constexpr std::array pieces = {
      "a", "7", "null", "~", " ", "-",  "---", ".", ":",  ": ", "#", ",", "[",    "}",  "*",
      "&", "!", "<<",   "?", "|", "\"", "\\",  "'", "\n", "\t", "é", "%", "\xFF", "\r", "word_one"};
  std::string text;
  for (auto left = random() % 4; left > 0; --left) text += pieces[random() % pieces.size()];
  if (random() % 50 == 0) text += '\0';
  return text;
}

Node random_tree(std::mt19937& random, int depth) {
  Node node{.kind = static_cast<Node::Kind>(random() % (depth > 0 ? 4 : 2))};
  if (node.kind == Node::Kind::scalar) node.text = random_text(random);
  for (auto left = random() % 8; left > 0; --left) {
    if (node.kind == Node::Kind::list) node.children.push_back(random_tree(random, depth - 1));
    if (node.kind == Node::Kind::map) node.set(random_text(random), random_tree(random, depth - 1));
  }
  return node;
}

}  // namespace

TEST_CASE("values keep their text and line") {
  const Node root = parse("# net\nseed: 010\nlayers:\n  - {size: 5}\n\n  - 'null'\nempty:\n");
  CHECK(root.find("seed")->text == "010");
  CHECK(root.find("empty")->kind == Node::Kind::null);
  CHECK(root.find("empty")->where.line == 7);
  const Node& layers = *root.find("layers");
  CHECK(layers.where.line == 3);
  CHECK(layers.children.at(0).find("size")->where.line == 4);
  CHECK(layers.children.at(1).text == "null");
  check_refused([&] { layers.children.at(1).where.fail("wrong"); }, {"net.yaml:6: wrong"});
}

TEST_CASE("the ways that editors save a file give the same tree") {
  const Node plain = parse("a: 1\nb:\n  c: x\n");
  for (const char* text :
       {"\uFEFFa: 1\r\nb:\r\n  c: x\r\n", "a: 1\nb:\n  c: x", "a:\t1\t# note\nb: {\n\tc: x}\n",
        "---\na: 1\nb: {c: x}\n...\n", "{\"a\":1,\"b\":{\"c\":\"x\"}}"}) {
    CHECK_MESSAGE(parse(text) == plain, text);
  }
  CHECK(parse("").kind == Node::Kind::null);
  CHECK(parse("# nothing\n").kind == Node::Kind::null);
}

TEST_CASE("an alias repeats a value") {
  CHECK(parse("a: &x {b: [&y 1, 2]}\nc: *x\nd: [*y]") ==
        parse("a: {b: [1, 2]}\nc: {b: [1, 2]}\nd: [1]"));
}

TEST_CASE("what yaml-cpp would pass over in silence is refused") {
  check_yaml_refused("a: 1\nb: 2\n'a': 3", {"net.yaml:3: 'a' is given twice, first on line 1"});
  check_yaml_refused("a:\n  - {b: 1, b: 2}", {"net.yaml:2", "twice"});
  check_yaml_refused("a: 1\n---\nb: 2", {"net.yaml:2", "second document"});
  check_yaml_refused(",", {"stray text"});
  check_yaml_refused("a: &x {b: 1}\nc: {<<: *x}", {"net.yaml:2", "merge keys"});
  check_yaml_refused("a: &x [1, *x]", {"net.yaml:1", "holds it"});
  check_yaml_refused("&x a: 1\nb: *x", {"net.yaml:2", "not for a key"});
  check_yaml_refused("a: 1\n[b]: 2", {"net.yaml:2", "expected a key"});
  check_yaml_refused("a: !id", {"net.yaml:1", "'!id'"});
  check_yaml_refused("a: 1\nb: \"open\nc: 3\n", {"net.yaml:2", "never closed"});
  check_yaml_refused("a: 1\n\4b: 2", {"net.yaml:2", "control character"});
  check_yaml_refused(std::string("\xFF\xFE"
                                 "a\0",
                                 4),
                     {"UTF-8"});
}

TEST_CASE("common slips are named") {
  check_yaml_refused("a:\n  - {size:5}", {"net.yaml:2: 'size:5' needs a space after the colon"});
  check_yaml_refused("a:1\nb: 2", {"net.yaml:2", "a space follows each colon"});
  check_yaml_refused("a: {rate: 0,05}", {"net.yaml:1", "the comma in '0,05'"});
  check_yaml_refused("a:\n\tb: 1", {"net.yaml:2: indent with spaces, not tabs"});
  check_yaml_refused("a:\n  b: 1\n\tc: 1", {"net.yaml:3: indent with spaces, not tabs"});
  check_yaml_refused("a:\n\t- 1", {"net.yaml:2: indent with spaces, not tabs"});
  check_yaml_refused("a: 1\ncolumns: *_id", {"net.yaml:2", "in quotes"});
  check_yaml_refused("a:\n  - {b: 1\n  - {b: 2}\n", {"net.yaml:2", "bracket"});
  check_yaml_refused("a: 1\nb: [1, 2\n", {"net.yaml:2: not valid YAML"});
}

TEST_CASE("input past the limits is refused, and aliases count in full") {
  CHECK(parse(repeat("[", 32) + repeat("]", 32)).children.size() == 1);
  check_yaml_refused(repeat("[", 33) + repeat("]", 33), {"32 nested levels"});
  check_yaml_refused(repeat("[", 1'000'000), {"100,000 values"});
  check_yaml_refused(repeat("- 1\n", 100'000), {"100,000 values"});
  check_yaml_refused(repeat("#", most_yaml_bytes + 1), {"1,048,576 bytes"});
  check_yaml_refused(repeat("k", 201) + ": 1", {"over 200 bytes"});
  check_yaml_refused("- &x " + repeat("a", 100'000) + repeat("\n- *x", 11), {"1,048,576 bytes"});
  check_yaml_refused("- &x " + repeat("[", 31) + repeat("]", 31) + "\n- [*x]", {"nested levels"});

  std::string bomb = "- &0 x\n";
  for (int level = 0; level < 12; ++level) {
    bomb += "- &" + std::to_string(level + 1) + " [";
    bomb += repeat("*" + std::to_string(level) + ", ", 10) + "]\n";
  }
  check_yaml_refused(bomb, {"100,000 values"});
}

TEST_CASE("files are read by name") {
  const Folder folder;
  CHECK(read_yaml(folder.write("a.yaml", "a: 1")).find("a")->where.source == folder / "a.yaml");
  check_refused([&] { read_yaml(folder / "b.yaml"); }, {"b.yaml", "No such file"});
  check_refused([&] { read_yaml(folder.path()); }, {"Is a directory"});
  check_refused([&] { read_yaml(folder.write("c.yaml", repeat("#", 2'000'000))); }, {"limit"});
}

TEST_CASE("to_yaml writes short leaves on one line") {
  const std::string text =
      "seed: 1\n"
      "layers:\n"
      "  - {type: input, columns: \"px*\", shape: [28, 28]}\n"
      "  - type: rbm\n"
      "    pretrain: {rate: 1e-05, bias: -2}\n"
      "long:\n" +
      repeat("  - " + repeat("x", 50) + "\n", 2);
  CHECK(to_yaml(parse(text)) == text);
}

TEST_CASE("any tree comes back from its text") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 600; ++trial) {
    const Node tree = random_tree(random, 3);
    REQUIRE_MESSAGE(parse(to_yaml(tree)) == tree, to_yaml(tree));
    REQUIRE_MESSAGE(parse(to_line(tree)) == tree, to_line(tree));
  }
}

TEST_CASE("an override replaces or creates a value") {
  Node root = parse("layers: [{name: h1, size: 5}, {size: 6}]\npretrain:\nseed: 1");
  for (const char* assignment : {"layers.h1.size=200", "layers.2.pretrain.rate=0.1", "seed=a=b",
                                 "pretrain.epochs=5", "data.ignore=[a, b]"}) {
    apply_override(root, assignment);
  }
  CHECK(root == parse("layers: [{name: h1, size: 200}, {size: 6, pretrain: {rate: 0.1}}]\n"
                      "pretrain: {epochs: 5}\nseed: a=b\ndata: {ignore: [a, b]}"));
  CHECK(root.find("data")->where.source == "--set");
  check_refused([&] { root.find("data")->find("ignore")->children.at(1).where.fail("wrong"); },
                {"--set: wrong"});
}

TEST_CASE("a wrong override is explained") {
  Node root = parse("layers: [{name: h1}, {size: 6}]\nseed: 1");
  const auto check = [&](const std::string& assignment, const std::string& reason) {
    check_refused([&] { apply_override(root, assignment); }, {"--set", reason});
  };
  for (const char* malformed : {"seed", "=1", "a..b=1", "a.=1"}) check(malformed, "KEY=VALUE");
  check("layers.h2.size=1", "'layers' has no item 'h2'; it has h1");
  check("layers.0.size=1", "its 2 items may be given by number, from 1");
  check("seed.x=1", "'seed' holds the single value '1'");
  check("seed=[1", "bracket");
  check(repeat("a.", 100'000) + "a=1", "32 levels");
}

}  // namespace dbn::test
