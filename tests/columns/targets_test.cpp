#include "fixtures.hpp"

namespace dbn::test {
namespace {

using Indices = std::vector<Index>;

Schema with_target(const Data& data, Task task, const Names& columns = {"y"}) {
  Schema schema = fit(data, {.target = columns});
  schema.fit_target(data, columns, task, Observer::silent());
  return schema;
}

TEST_CASE("classes come back as typed, numbers by value and then texts") {
  const Data data = table_of("x,y\n1,pear\n2,100\n3,7\n4,-1\n5,\n6,7.0\n7,apple\n8,7\n9,7");
  const Schema schema = with_target(data, Task::classification);
  CHECK(schema.target().classes == Names{"-1", "7", "100", "apple", "pear"});
  CHECK(schema.target().class_shares[1] == 0.5);
  const EncodedTargets targets = encode_targets(schema, data);
  CHECK(targets.classes == Indices{4, 2, 1, 0, -1, 1, 3, 1, 1});
  CHECK(targets.labelled == Indices{0, 1, 2, 3, 5, 6, 7, 8});

  const EncodedTargets later = encode_targets(schema, table_of("y,x\nfig,1\n1e2,2\nfig,3"));
  CHECK(later.classes == Indices{5, 2, 5});
  CHECK(later.unseen_classes == Names{"fig"});
  CHECK(!has_targets(schema, table_of("x\n1")));
  check_refused([&] { encode_targets(schema, table_of("x\n1")); }, {"no target", "'y'"});
}

TEST_CASE("labels may come from a file of bytes") {
  const Tensor values = tensor_of(4, 1, [](Index row, Index) { return row % 2 * 200; });
  const Data data(Table(values), bytes_of(values).table);
  const Schema schema = with_target(data, Task::classification, {});
  CHECK(schema.target().columns.empty());
  CHECK(schema.target().classes == Names{"0", "200"});
  CHECK(encode_targets(schema, data).classes == Indices{0, 1, 0, 1});
}

TEST_CASE("a target that no classifier can learn is refused") {
  const auto refused = [](FunctionRef<std::string(Index)> label, const Names& parts) {
    const Data data = table_of({"x", "y"}, 50, [&](Index r) { return Names{exact(r), label(r)}; });
    check_refused([&] { with_target(data, Task::classification); }, parts);
  };
  refused([](Index) { return "A"; }, {"'A'", "two classes"});
  refused([](Index) { return ""; }, {"empty"});
  refused([](Index row) { return exact(std::sin(row)); }, {"continuous", "regressor"});
  refused([](Index row) { return exact(row * 1050); }, {"continuous", "regressor"});
  check_refused([] { with_target(table_of("x\n1\n2"), Task::classification, {}); }, {"--target"});
}

TEST_CASE("regression targets are standardised in double, each in its own units") {
  const Data data = table_of("x,y1,y2\n1,1000000000.25,1e-6\n2,1000000000.75,3e-6\n3,,\n4,,2e-6");
  const Schema schema = with_target(data, Task::regression, {"y*"});
  CHECK(schema.target().columns == Names{"y1", "y2"});
  CHECK(schema.target().means[0] == 1000000000.5);
  CHECK(schema.target().scales[0] == 0.25);
  const EncodedTargets targets = encode_targets(schema, data);
  CHECK(targets.labelled == Indices{0, 1, 3});
  CHECK(targets.values(0, 0) == -1);
  CHECK(targets.values(1, 1) == doctest::Approx(std::sqrt(1.5)));
  CHECK(std::isnan(targets.values(3, 0)));
  check_refused([] { with_target(file_of("t.csv", "x,y\n1,2\n2,high\n3,4\n"), Task::regression); },
                {"t.csv, line 3, column 'y'", "'high'"});
}

TEST_CASE("a stored schema takes a target later, and again, but never one of its inputs") {
  const Data data = table_of("x,y\n1,a\n2,b");
  const Schema pretrained = Schema::from_json(fit(data, {.target = {"y"}}).to_json());
  Schema schema = pretrained;
  schema.fit_target(data, {}, Task::classification, Observer::silent());
  CHECK(schema.target().classes == Names{"a", "b"});
  schema.fit_target(table_of("z,x\nu,1\nv,2"), {"z"}, Task::classification, Observer::silent());
  CHECK(schema.target().classes == Names{"u", "v"});
  CHECK(pretrained.task() == Task::none);
  check_refused(
      [&] { fit(data).fit_target(data, {"y"}, Task::classification, Observer::silent()); },
      {"'y'", "pretrain with --target"});
}

TEST_CASE("a table without a header may gain a target column after pretraining") {
  const Tensor inputs = tensor_of(6, 2, [](Index r, Index c) { return std::sin(r + 9 * c); });
  const Data labelled{
      Table(tensor_of(6, 3, [&](Index r, Index c) { return c == 0 ? r % 2 : inputs(r, c - 1); }))};
  Schema schema = fit(Table(inputs));
  schema.fit_target(labelled, {"x1"}, Task::classification, Observer::silent());
  schema = Schema::from_json(schema.to_json());
  CHECK(encode(schema, labelled) == encode(schema, Table(inputs)));
  CHECK(encode_targets(schema, labelled).classes == Indices{0, 1, 0, 1, 0, 1});
  CHECK(!has_targets(schema, Table(inputs)));
}

}  // namespace
}  // namespace dbn::test
