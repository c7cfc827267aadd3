#include <dbn/spec/options.hpp>

#include <locale>

#include <dbn/spec/yaml.hpp>

#include "support/helpers.hpp"

namespace dbn::test {
namespace {

enum class Optimizer { sgd, adam, rmsprop };

struct Phase {
  std::optional<Index> epochs;
  double rate = 0.05;
  std::optional<double> momentum = 0.9;
  Optimizer optimizer = Optimizer::sgd;

  void declare(Options& options) {
    options.add("epochs", epochs, {.lowest = 0}, "Passes.");
    options.add("rate", rate, {.lowest = 0, .above_lowest = true}, "Step size, |step|.");
    options.add("momentum", momentum, {.lowest = 0, .highest = 1, .below_highest = true},
                "Inertia.");
    options.choice("optimizer", optimizer, {"sgd", "adam", "rmsprop"}, "Update rule.");
  }
  bool operator==(const Phase&) const = default;
};

struct Settings {
  Index seed = 1;
  bool shuffle = true;
  std::optional<bool> center;
  std::string name;
  std::vector<std::string> ignore;
  std::vector<Index> shape;
  Node layers;
  Phase pretrain;
  Phase finetune;

  void declare(Options& options) {
    options.add("seed", seed, {}, "");
    options.add("shuffle", shuffle, "");
    options.add("center", center, "");
    options.add("name", name, "");
    options.add("ignore", ignore, "");
    options.add("shape", shape, {.lowest = 1, .highest = 100}, "");
    options.add("layers", layers, "a list of layers", "");
    options.section("pretrain", [&](Options& inner) { pretrain.declare(inner); }, "");
    options.section("finetune", [&](Options& inner) { finetune.declare(inner); }, "");
  }
  bool operator==(const Settings&) const = default;
};

Settings read(std::string_view text, Settings settings = {}) {
  read_options(parse_yaml(text, "net.yaml"), "",
               [&](Options& options) { settings.declare(options); });
  return settings;
}

std::string write(Settings settings) {
  return to_yaml(write_options([&](Options& options) { settings.declare(options); }));
}

void check_error(const std::string& text, const std::string& message) {
  check_refused([&] { read(text); }, {message});
}

constexpr std::string_view every_kind =
    "seed: 9007199254740993\nshuffle: No\ncenter: true\nname: 5\nignore: id\nshape: [28, 3]\n"
    "layers: [{a: b}]\npretrain: {epochs: 3, momentum: auto, optimizer: adam, rate: 1e-7}";

}  // namespace

TEST_CASE("each kind of value is read") {
  CHECK(read(every_kind) == Settings{.seed = 9007199254740993,
                                     .shuffle = false,
                                     .center = true,
                                     .name = "5",
                                     .ignore = {"id"},
                                     .shape = {28, 3},
                                     .layers = parse_yaml("[{a: b}]", ""),
                                     .pretrain = {3, 1e-7, std::nullopt, Optimizer::adam}});
}

TEST_CASE("what is not given stays, and a list that is given is replaced") {
  Settings settings = read(every_kind);
  CHECK(read("", settings) == settings);
  CHECK(read("pretrain:\nfinetune: {}", settings) == settings);
  CHECK(read("shape: 7", settings).shape == std::vector<Index>{7});
  CHECK(read("ignore: []", settings).ignore.empty());
}

TEST_CASE("numbers are decimal") {
  for (const char* ten : {"10", "010", "+10", "1_0", "1e1", "10.0"}) {
    CHECK(read(std::string("seed: ") + ten).seed == 10);
  }
  for (const char* small : {"0.001", ".001", "1e-3", "1.0E-3", "0.001_0"}) {
    CHECK(read(std::string("pretrain:\n  rate: ") + small).pretrain.rate == 0.001);
  }
  for (const char* wrong : {"1.5", "0x10", "10k", "_1", "1_", "+-1", "1e30", "9223372036854775808",
                            "''", "auto", "[1]"}) {
    check_error(std::string("seed: ") + wrong, "net.yaml:1: seed must be a whole number, but is ");
  }
  for (const char* wrong : {"nan", ".nan", "inf", ".inf", "1e999", "0", "-1", "5%"}) {
    check_error(std::string("pretrain:\n  rate: ") + wrong, "rate must be a number above 0");
  }
}

TEST_CASE("numbers do not follow the global locale") {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale earlier = std::locale::global({std::locale(), new DecimalComma});
  check_mentions(write(read("pretrain: {rate: 0.25}")), {"rate: 0.25"});
  std::locale::global(earlier);
}

TEST_CASE("a wrong value is shown beside what was expected") {
  check_error("\n\npretrain:\n  rate: fast",
              "net.yaml:4: pretrain.rate must be a number above 0, but is 'fast'");
  check_error("pretrain: {momentum: 1}", "of at least 0 and below 1, or auto, but is '1'");
  check_error("pretrain: {optimizer: lion}", "must be sgd, adam or rmsprop, but is 'lion'");
  check_error("pretrain:\n  rate: 0,05", "but is '0,05'; write numbers as in 1000.5");
  check_error("pretrain:\n  epochs:5", "but is 'epochs:5'; a key needs a space after its colon");
  check_error("shuffle: 2", "shuffle must be true or false, but is '2'");
  check_error("shape:\n  - 1\n  - 101", "net.yaml:3: shape must be a whole number from 1 to 100");
  check_error("name: {a: b}", "name must be text, but is a map");
  check_error("ignore: [a, [b]]", "but is a list");
  check_error("- 1", "net.yaml:1: the top level must be a map of keys and values, but is a list");
  for (const char* key : {"seed:", "center:", "name:", "ignore:", "layers:"}) {
    check_error(key, "but has no value");
  }
}

TEST_CASE("an unknown key gets the likely key or place") {
  check_error("pretrain:\n  learning_rate: 1",
              "net.yaml:2: unknown key 'learning_rate' in pretrain; did you mean 'rate'?");
  check_error("pretain: {}", "unknown key 'pretain' at the top level; did you mean 'pretrain'?");
  check_error("\n\nepochs: 5",
              "net.yaml:3: 'epochs' does not belong at the top level; "
              "it belongs under pretrain or finetune");
  check_error("finetune: {seed: 5}", "does not belong in finetune; it belongs at the top level");

  Index size = 0;
  Settings top;
  const auto layer = [&](Options& options) { options.add("size", size, {}, ""); };
  const auto elsewhere = [&](Options& options) { top.declare(options); };
  check_refused([&] { read_options(parse_yaml("rate: 1", "f"), "h1", layer, {elsewhere}); },
                {"f:1: 'rate' does not belong in h1; it belongs under pretrain or finetune"});
}

TEST_CASE("written settings read back, without the empty ones") {
  CHECK(read(write(read(every_kind))) == read(every_kind));
  CHECK(write({}) ==
        "seed: 1\nshuffle: true\ncenter: auto\n"
        "pretrain: {epochs: auto, rate: 0.05, momentum: 0.9, optimizer: sgd}\n"
        "finetune: {epochs: auto, rate: 0.05, momentum: 0.9, optimizer: sgd}\n");
}

TEST_CASE("the reference has a table for each section") {
  Settings settings;
  const std::string page = document_options([&](Options& options) { settings.declare(options); });
  CHECK(page.starts_with("| Key | Values | Default | Meaning |\n|---|---|---|---|\n| `seed` |"));
  check_mentions(page, {"| `layers` | a list of layers | none |", "\n### `finetune`\n",
                        "| `rate` | a number above 0 | `0.05` | Step size, \\|step\\|. |\n"});
}

}  // namespace dbn::test
