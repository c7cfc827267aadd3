#include "fixtures.hpp"

namespace dbn::test {
namespace {

Data awkward_table() {
  const Names labels{"caf\xE9", "50%41", std::string("a\0\"\\b", 5)};
  return table_of({"id", "na\xFFme", "tail", "flag", "same", "y"}, 30, [&](Index row) {
    return Names{"R" + exact(row),
                 labels[row % 3],
                 exact(std::exp(row) / 3),
                 row % 4 == 0 ? "yes" : "no",
                 "1",
                 labels[row % 2]};
  });
}

Schema classifier_of(const Data& data, const Names& target) {
  Schema schema = fit(data, {.target = target});
  schema.fit_target(data, {}, Task::classification, Observer::silent());
  return schema;
}

/// Every use of a schema, for the sanitizers to watch.
void use(const Schema& schema, const Data& data) {
  for (Index block = 0; block < std::ssize(schema.blocks()); ++block) {
    CHECK(!schema.describe(block).empty());
    CHECK(decode(schema, block, encode(schema, data, block)).size() ==
          schema.column_names(block).size());
  }
  encode_targets(schema, data);
}

TEST_CASE("a stored schema gives the same bits, and keeps any bytes") {
  const Data data = awkward_table();
  const Schema schema = classifier_of(data, {"y"});
  const Schema stored = Schema::from_json(schema.to_json());
  CHECK(stored.to_json() == schema.to_json());
  CHECK(stored.target().classes == Names{"50%41", "caf\xE9"});
  CHECK(stored.id_columns() == Names{"id"});
  CHECK(stored.table_columns()[1] == "na\xFFme");
  REQUIRE(stored.blocks().size() == 3);
  for (Index block = 0; block < 3; ++block) {
    const Tensor encoded = encode(schema, data, block);
    CHECK(encode(stored, data, block) == encoded);
    CHECK(decode(stored, block, encoded) == decode(schema, block, encoded));
  }
  CHECK(Schema::from_json(Schema().to_json()).blocks().empty());
}

TEST_CASE("the first format opens and means what it always meant") {
  const Schema schema = Schema::from_json(R"({"format": 1, "ids": [], "constants": [],
    "table": {"columns": 3, "names": ["n", "c", "y"], "first_number": 1, "sparse": false,
              "targets": [2]},
    "blocks": [{"name": "in", "request": "in", "units": "", "sparse": false, "method": "standard",
      "domain": {"kind": "real", "lowest": 0, "highest": 1, "levels": 0},
      "lowest": -20, "highest": 20, "sources": [[0, 2]], "means": [0.5, 0.25, 0.75], "scales": [],
      "columns": [{"centre": 10, "scale": 2, "squashed": true, "gain": 0.5, "offset": 1},
        {"flag": false, "pooled": false, "levels": [{"text": "1", "value": 1}, {"text": "a%25"}]}]}],
    "target": {"task": "regression", "columns": ["y"], "places": [2], "table_columns": 3,
               "classes": [], "shares": [], "means": [100], "scales": [4]}})");
  const Data data = table_of("n,c,y\n12,1.0,108\n20,a%,100\n,,");
  Tensor expected(3, 3);
  expected.values = {1.5, 1, 0, 2 + std::asinh(3.0F) / 2, 0, 1, 0.5, 0.25, 0.75};
  CHECK(largest_difference(encode(schema, data), expected) < 1e-6);
  CHECK(encode_targets(schema, data).values(0, 0) == 2);
}

TEST_CASE("damaged text is refused, or else is safe to use") {
  for (const char* text : {"", "[]", "{}", R"({"format": "1"})"}) {
    check_refused([&] { Schema::from_json(text); }, {"damaged"});
  }
  check_refused([] { Schema::from_json(R"({"format": 2})"); }, {"newer"});

  const Names pieces{"0", "1", "2", "9", "-", "", "99", "1e308", "[]", ",0", "%", "true"};
  std::mt19937 random(6);
  for (const Data& data : {awkward_table(), file_of("d.svm", "1 1:5 3:2\n0 3:-8\n")}) {
    const std::string text = classifier_of(data, data.labels ? Names{} : Names{"y"}).to_json();
    Index usable = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      std::string damaged = text;
      const std::size_t at = text.find_first_of("0123456789", random() % text.size());
      damaged.replace(std::min(at, text.size()), random() % 2, pieces[random() % pieces.size()]);
      try {
        use(Schema::from_json(damaged), data);
        ++usable;
      } catch (const InputError& error) {
        CHECK(error.what()[0] != '\0');
      }
    }
    CHECK(usable > 100);
    CHECK(usable < 2900);
  }
}

}  // namespace
}  // namespace dbn::test
