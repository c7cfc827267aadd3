#include <algorithm>

#include <dbn/compute/threads.hpp>

#include "fixtures.hpp"

namespace dbn::test {
namespace {

using Floats = std::vector<float>;

/// Columns of all scales, some with heavy tails, and a few missing cells.
Tensor measurements(Index rows, Index columns) {
  std::mt19937 random(4);
  std::normal_distribution normal;
  return tensor_of(rows, columns, [&](Index, Index column) -> double {
    if (random() % 20 == 0) return NAN;
    return column % 7 == 3 ? std::exp(3 * normal(random)) : 1e4 * column + 9 * normal(random);
  });
}

Data as_cells(const Tensor& values) {
  Names names;
  for (Index c = 0; c < values.columns; ++c) names.push_back("x" + exact(c + 1));
  return table_of(names, values.rows, [&](Index row) {
    Names cells;
    for (const float value : values.row(row)) cells.push_back(exact(value));
    return cells;
  });
}

TEST_CASE("arrays read in place agree with the same cells in a table") {
  for (const Index columns : {1, 15, 16, 67, 130}) {
    const Tensor values = measurements(150, columns);
    const Schema schema = fit(Table(values));
    CHECK(largest_difference(encode(schema, Table(values)), encode(schema, as_cells(values))) <
          1e-5);
    const Tensor bytes =
        tensor_of(150, columns, [](Index r, Index c) { return (r * 7 + c) % 251; });
    for (const Scaling scale : {Scaling::automatic, Scaling::standard}) {
      const Schema by_byte = fit(bytes_of(bytes), {}, {{.name = "in", .scale = scale}});
      CHECK(largest_difference(encode(by_byte, bytes_of(bytes)), encode(by_byte, as_cells(bytes))) <
            1e-6);
    }
  }
}

TEST_CASE("the fast survey of bytes finds what the general one does") {
  const Tensor bytes = tensor_of(300, 45, [](Index r, Index c) { return r % (c + 2) * 5; });
  const auto standard = request(Domain::Kind::real, Scaling::standard);
  const Data data = bytes_of(bytes);
  CHECK(largest_difference(encode(fit(data, {}, standard), data),
                           encode(fit(Table(bytes), {}, standard), data)) < 1e-6);
}

TEST_CASE("a row's values depend on neither its tile nor its neighbours nor its part") {
  const Data mixed = table_of({"n", "c", "d"}, 200, [](Index row) {
    return Names{exact(std::sin(row)), "c" + exact(row % 70),
                 row % 9 == 0 ? "" : "d" + exact(row % 5)};
  });
  for (const Data& data : {mixed, Data(Table(measurements(200, 90)))}) {
    const Schema schema = fit(data, {}, request(Domain::Kind::real));
    const Tensor whole = encode(schema, data);
    std::vector<Index> order = first_rows(200);
    std::ranges::shuffle(order, std::mt19937(5));
    const std::vector<Index> rest(order.begin() + 3, order.end());
    const std::vector parts{data.select({order[0], order[1], order[2]}), data.select({}),
                            data.select(rest)};
    const EncodedRows encoded(schema, parts, Observer::silent());
    CHECK(encoded.rows() == 200);
    const Tensor expected =
        tensor_of(200, whole.columns, [&](Index r, Index c) { return whole(order[order[r]], c); });
    for (const Index width : {1, 7, 64, 1000}) {
      CHECK(read(encoded, schema, 0, order, width) == expected);
    }
  }
}

TEST_CASE("a tile takes its rows from first_row on") {
  const Data data = table_of("a\n0\n1\n0");
  const EncodedRows encoded(fit(data), {&data, 1}, Observer::silent());
  Floats room(line_floats);
  const std::vector<Index> rows{2, 0, 1};
  encoded.read(0, rows, {room.data(), 1, 1, line_floats, 2, 0});
  CHECK(room[0] == 1);
}

TEST_CASE("the schema and the warnings are the same on any number of threads") {
  Tensor values = measurements(9000, 70);
  values(17, 5) = values(8000, 5) = INFINITY;
  const Data data{Table(values)};
  Names results;
  for (const Index threads : {1, 2, 4}) {
    with_threads(threads, [&] {
      Transcript said;
      const Schema schema = fit(data);
      const EncodedRows encoded(schema, {&data, 1}, said);
      check_mentions(said.warnings, {"row 18", "1 more cell"});
      results.push_back(schema.to_json() + said.warnings);
    });
  }
  CHECK(results[0] == results[1]);
  CHECK(results[0] == results[2]);
}

TEST_CASE("columns are matched by name, whatever became of the target") {
  const Data data = table_of("a,y,b\n1,p,10\n2,q,30\n4,p,20");
  const Schema schema = fit(data, {.target = {"y"}});
  const Tensor expected = encode(schema, data);
  CHECK(encode(schema, table_of("b,more,a\n10,u,1\n30,v,2\n20,w,4")) == expected);
  CHECK(encode(schema, table_of("a,y,b\n1,q,10\n2,,30\n4,7,20")) == expected);
  CHECK(schema.locate({"a", "y"}, table_of("b,a\n1,2")) == std::vector<Index>{1, -1});
  check_refused([&] { encode(schema, table_of("a,c\n1,2")); }, {"lacks", "'b'", "'c'"});
}

TEST_CASE("without a header columns are matched by position, with or without the target") {
  const Tensor values = measurements(40, 30);
  const Schema schema = fit(Table(values), {.target = {"x12"}});
  const Tensor without =
      tensor_of(40, 29, [&](Index r, Index c) { return values(r, c < 11 ? c : c + 1); });
  CHECK(encode(schema, Table(without)) == encode(schema, Table(values)));
  check_refused([&] { encode(schema, Table(Tensor(1, 28))); }, {"28 columns", "29", "30 with"});

  const Schema named = fit(table_of("y,a\np,0\nq,1"), {.target = {"y"}});
  CHECK(encode(named, Table(Tensor(1, 1, 1))).values == Floats{1});
  CHECK(encode(fit(Table(Tensor(2, 1, 1))), table_of("any\n0")).values == Floats{0});
}

TEST_CASE("unlabelled parts may lack the target and reorder their columns") {
  const std::vector<InputRequest> requests{{.name = "in"}};
  std::vector parts{table_of("a,y,c\n1,p,u\n2,q,v"), table_of("c,a\nw,6")};
  const Schema schema = Schema::fit(parts, {.target = {"y"}}, requests, Observer::silent());
  CHECK(schema.blocks()[1].width == 3);
  CHECK(encode(schema, table_of("a,c\n3,u")).values == Floats{0});
  parts[1] = table_of("c\nw");
  check_refused([&] { Schema::fit(parts, {.target = {"y"}}, requests, Observer::silent()); },
                {"lacks", "'a'"});
}

TEST_CASE("sparse tables stay sparse and keep their zeros") {
  const auto check = [](const char* file, const std::vector<InputRequest>& requests,
                        Domain::Kind kind, const Floats& expected) {
    const Data data = file_of("d.svm", file);
    const Schema schema = fit(data, {}, requests);
    CHECK(schema.blocks()[0].sparse);
    CHECK(schema.blocks()[0].domain.kind == kind);
    SparseMatrix rows;
    EncodedRows(schema, {&data, 1}, Observer::silent()).read_sparse(0, first_rows(2), rows);
    CHECK(rows.indices == std::vector<std::int32_t>{0, 2, 2});
    CHECK(rows.values == expected);
    const Tensor dense = encode(schema, data);
    CHECK(dense.values == Floats{expected[0], 0, expected[1], 0, 0, expected[2]});
    CHECK(std::get<std::vector<double>>(decode(schema, 0, dense)[2])[0] == data.table.number(0, 2));
  };
  using enum Domain::Kind;
  check("1 1:0.5 3:0.25\n0 3:0.5\n", {{.name = "in"}}, bounded, {0.5, 0.25, 0.5});
  check("1 1:5 3:2\n0 3:8\n", {{.name = "in"}}, bounded, {1, 0.25, 1});
  check("1 1:5 3:2\n0 3:-8\n", {{.name = "in"}}, real, {1, 0.25, -1});
  check("1 1:5 3:2\n0 3:8\n", request(counts), counts, {5, 2, 8});
}

TEST_CASE("sparse columns keep their index from file to file") {
  const Schema from_zero = fit(file_of("a.svm", "1 0:1 2:1\n0 1:1\n"));
  CHECK(from_zero.column_names(0) == Names{"x0", "x1", "x2"});
  CHECK(encode(from_zero, file_of("b.svm", "1 1:1\n")).values == Floats{0, 1, 0});

  const Schema from_one = fit(file_of("a.svm", "1 1:1 3:1\n0 2:1\n"), {.ignore = {"x2"}});
  Transcript said;
  CHECK(encode(from_one, file_of("b.svm", "1 0:1 3:1 5:1\n"), 0, said).values == Floats{0, 1});
  check_mentions(said.warnings, {"ignoring 3 columns"});
}

TEST_CASE("sparse and dense data stand in for each other") {
  const Data sparse = file_of("a.svm", "1 1:5 3:2\n0 2:-1 3:8\n1 1:3\n");
  Tensor values(3, 3);
  values.values = {5, 0, 2, 0, -1, 8, 3, 0, 0};
  for (const Schema& schema : {fit(sparse), fit(Table(values)),
                               fit(sparse, {}, {{.name = "in", .scale = Scaling::standard}})}) {
    CHECK(largest_difference(encode(schema, sparse), encode(schema, Table(values))) < 1e-6);
    CHECK(encode(schema, file_of("b.svm", "1 1:3\n")) == encode(schema, sparse.select({2})));
  }
}

TEST_CASE("millions of sparse flags take no room in the schema") {
  SparseMatrix flags;
  flags.clear(3'000'000);
  flags.add(2'999'999, 1);
  flags.end_row();
  const Schema schema = fit(Table(flags));
  CHECK(schema.blocks()[0].width == 3'000'000);
  CHECK(schema.to_json().size() < 1000);
}

}  // namespace
}  // namespace dbn::test
