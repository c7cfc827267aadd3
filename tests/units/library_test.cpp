#include <cstddef>
#include <cstdlib>

#include "units/fixtures.hpp"

namespace dbn::test {
namespace {

namespace fs = std::filesystem;

/// Sets DBN_PLUGIN_PATH and the working directory until the scope ends.
class Surroundings {
 public:
  Surroundings(const std::string& plugin_path, const fs::path& directory) {
    setenv("DBN_PLUGIN_PATH", plugin_path.c_str(), 1);
    fs::current_path(directory);
  }
  Surroundings(const Surroundings&) = delete;
  Surroundings& operator=(const Surroundings&) = delete;
  ~Surroundings() {
    unsetenv("DBN_PLUGIN_PATH");
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }

 private:
  fs::path before_ = fs::current_path();
};

const Node spin = Node::scalar("spin");

TEST_CASE("the built-in units are found beside the program") {
  CHECK(UnitLibrary().names() == std::vector<std::string>{"bernoulli", "binomial", "gaussian",
                                                          "relu", "replicated-softmax", "softmax",
                                                          "spin", "truncated-relu"});
}

TEST_CASE("given folders come first, then DBN_PLUGIN_PATH, and never the working directory") {
  const fs::path built_in = unit("spin").file;
  const Folder given, listed, working;
  for (const Folder* folder : {&given, &listed, &working}) fs::copy(built_in, folder->path());
  {
    const Surroundings surroundings(":/no/such/folder::" + listed.path().string(), working.path());
    CHECK(UnitLibrary({given.path()}).load(spin).file == given / "spin.so");
    CHECK(UnitLibrary().load(spin).file == listed / "spin.so");
  }
  const Surroundings surroundings(":", working.path());
  CHECK(UnitLibrary({fs::path()}).load(spin).file == built_in);
}

TEST_CASE("a name is never a path") {
  const fs::path absolute = unit("spin").file.replace_extension();
  for (const std::string& name :
       {absolute.string(), std::string("../plugins/spin"), std::string("./spin"), std::string()}) {
    check_refused([&] { UnitLibrary().load(Node::scalar(name)); }, {"unknown unit"});
  }
}

TEST_CASE("mistakes in a description name its file and line") {
  check_refused([] { unit("\nbernouli"); }, {"net.yaml:2", "did you mean 'bernoulli'"});
  check_refused([] { unit("type: gaussian\nmin_varience: 1"); }, {"net.yaml:2", "min_variance"});
  check_refused([] { unit("{type: gaussian, min_variance: 0}"); }, {"net.yaml:1", "min_variance"});
  check_refused([] { unit("{type: binomial, trials: 2.5}"); }, {"net.yaml:1", "trials", "2.5"});
  check_refused([] { unit("{type: spin, trials: 2}"); }, {"net.yaml:1", "trials"});
  for (const char* shape : {"[spin]", "{trials: 2}", "{type: [spin]}"}) {
    check_refused([&] { unit(shape); }, {"net.yaml:1", "expected a name"});
  }
}

TEST_CASE("options reach the traits, and survive being written and read") {
  CHECK(unit("{type: binomial, trials: 7}").traits.levels == 8);
  for (const char* units :
       {"spin", "{type: binomial, trials: 7}", "{type: gaussian, min_variance: 0.1234567890123}"}) {
    const UnitType type = unit(units), again = unit(to_yaml(type.to_node()));
    CHECK(again.name() == type.name());
    CHECK(again.options == type.options);
  }
  CHECK(unit("gaussian").to_node().find("max_variance") != nullptr);
}

TEST_CASE("a file that is not the named plugin is refused") {
  const Folder folder;
  fs::copy(unit("spin").file, folder / "renamed.so");
  folder.write("text.so", "not a library");
  const UnitLibrary library({folder.path()});
  check_refused([&] { library.load(Node::scalar("renamed")); }, {"renamed.so", "'spin'"});
  check_refused([&] { library.load(Node::scalar("text")); }, {"cannot load", "text.so"});
  check_refused([&] { return UnitLibrary({folder / "text.so"}); }, {"text.so", "the folder"});
}

TEST_CASE("an older table is extended with nulls, and a newer one is cut") {
  struct {
    dbn_unit table = unit("gaussian").table;
    double later[4] = {1, 2, 3, 4};
  } newer;
  const Node name = Node::scalar("gaussian");
  newer.table.size = sizeof(newer);
  CHECK((UnitType::from_table(&newer.table, name).table.constrain == newer.table.constrain));
  newer.table.size = offsetof(dbn_unit, constrain);
  const UnitType older = UnitType::from_table(&newer.table, name);
  CHECK((older.table.constrain == nullptr));
  CHECK((older.table.onnx_mean == nullptr));
  CHECK((older.table.energy_gradient == newer.table.energy_gradient));
}

TEST_CASE("a faulty table is refused") {
  const auto check_fault = [](const std::string& fault, void (*damage)(dbn_unit&)) {
    dbn_unit table = unit("gaussian").table;
    damage(table);
    check_refused([&] { UnitType::from_table(&table, Node::scalar("gaussian"), "odd.so"); },
                  {"odd.so", fault});
  };
  check_fault("size", [](dbn_unit& table) { table.size = 0; });
  check_fault("ABI 2", [](dbn_unit& table) { table.abi = 2; });
  check_fault("'sample'", [](dbn_unit& table) { table.sample = nullptr; });
  check_fault("'log_normaliser'", [](dbn_unit& table) { table.log_normaliser = nullptr; });
  check_fault("'energy_gradient'", [](dbn_unit& table) { table.energy_gradient = nullptr; });
  check_fault("options", [](dbn_unit& table) { table.options = nullptr; });
  check_fault("parameters", [](dbn_unit& table) { table.parameter_count = -1; });
  check_fault("lowest < highest", [](dbn_unit& table) { table.describe = [](auto...) {}; });
  check_fault("rate_scale", [](dbn_unit& table) {
    table.describe = [](auto*, auto* traits) { traits->highest = 1; };
  });
  check_fault("levels", [](dbn_unit& table) {
    table.describe = [](auto*, auto* traits) { *traits = {.support = DBN_DISCRETE, .highest = 1}; };
  });
  check_refused([] { UnitType::from_table(nullptr, spin); }, {"no table"});
}

}  // namespace
}  // namespace dbn::test
