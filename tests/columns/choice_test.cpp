#include "fixtures.hpp"

namespace dbn::test {
namespace {

using Kind = Domain::Kind;
using Floats = std::vector<float>;

/// A column under test, beside an ordinary one.
Data beside_a_number(const std::string& name, FunctionRef<std::string(Index)> cell) {
  return table_of({name, "load"}, 60,
                  [&](Index row) { return Names{cell(row), exact(std::sin(row))}; });
}

TEST_CASE("a mixed table splits into numbers, flags and categories, without its ID") {
  const Data data = table_of({"id", "smoker", "colour", "age", "weight", "y"}, 30, [](Index row) {
    return Names{"P" + exact(row),
                 Names{"yes", "No", "no", "YES"}[row % 4],
                 Names{"red", "green", "blue"}[row % 3],
                 exact(20 + row * 7 % 30),
                 exact(70 + std::sin(row)),
                 exact(row % 2)};
  });
  Transcript said;
  const Schema schema = fit(data, {.target = {"y"}}, {{.name = "in"}}, said);
  REQUIRE(schema.blocks().size() == 3);
  CHECK(schema.blocks()[0].name == "in.numbers");
  CHECK(schema.blocks()[0].domain.kind == Kind::real);
  CHECK(schema.column_names(0) == Names{"age", "weight"});
  CHECK(schema.blocks()[1].domain.levels == 2);
  CHECK(schema.blocks()[2].groups == std::vector<Index>{0, 3});
  CHECK(schema.id_columns() == Names{"id"});
  CHECK(encode(schema, data.select({0, 1, 2, 3}), 1).values == Floats{1, 0, 0, 1});
  CHECK(encode(schema, data.select({0, 2}), 2).values == Floats{0, 0, 1, 1, 0, 0});
  check_mentions(said.notes, {"standardised", "two-valued", "one-hot", "IDs: 'id'"});
  CHECK(said.warnings.empty());
}

TEST_CASE("a note names a dozen columns, and a description as many as are asked for") {
  Names names;
  for (Index c = 1; c <= 14; ++c) names.push_back("c" + std::to_string(c));
  const Tensor values = tensor_of(9, 14, [](Index r, Index c) { return std::sin(r + c); });
  Transcript said;
  const Schema schema = fit(Data(Table(values, names)), {}, {{.name = "in"}}, said);
  check_mentions(said.notes, {"'c12' and 2 more"});
  check_mentions(schema.describe(0, 300), {"'c13' and 'c14'"});
}

TEST_CASE("exact names beat patterns, and patterns beat the input that takes the rest") {
  const Data data = table_of("p1,p2,p3,py,p[1],q,r\n1,2,3,4,5,6,7\n2,3,4,5,6,7,8");
  const Schema schema = fit(data, {.target = {"py"}, .ignore = {"p3", "r*"}},
                            {{.name = "rest"},
                             {.name = "ps", .columns = {"p*"}},
                             {.name = "named", .columns = {"r", "p[1]"}}});
  CHECK(schema.column_names(0) == Names{"q"});
  CHECK(schema.column_names(1) == Names{"p1", "p2"});
  CHECK(schema.column_names(2) == Names{"r", "p[1]"});
}

TEST_CASE("wrong selections are refused") {
  const Data data = table_of("weight,label\n1,a\n2,b");
  const DataSettings target{.target = {"label"}};
  check_refused([&] { fit(data, {.target = {"lable"}}); }, {"'lable'", "did you mean 'label'"});
  check_refused([&] { fit(data, {.ignore = {"wieght"}}); }, {"data.ignore", "mean 'weight'"});
  check_refused(
      [&] { fit(data, target, {{.name = "in", .columns = {"label"}, .where = {"n.yaml", 3}}}); },
      {"n.yaml:3", "the target 'label'"});
  check_refused([&] { fit(data, target, {{.name = "in", .columns = {"l*"}}}); }, {"is left"});
  check_refused([&] { fit(data, {.numeric = {"weight"}, .categorical = {"weight"}}); }, {"both"});
  check_refused([&] { fit(data, {}, request(Kind::bounded, Scaling::standard)); }, {"standard"});
  check_refused([&] { fit(data.select({})); }, {"no rows"});
  check_refused([] { fit(table_of("day\n2024-01-30\n2024-01-31")); }, {"no column", "dates"});
}

TEST_CASE("numbers are IDs only with more evidence than uniqueness") {
  const auto scattered = [](Index row) { return exact(1000 + row * 37 % 101); };
  const auto counter = [](Index row) { return exact(row + 1); };
  for (const char* name : {"id", "customer_id", "userID", "Index"}) {
    CHECK(fit(beside_a_number(name, scattered)).id_columns() == Names{name});
  }
  for (const char* name : {"income", "uv_index", "humid"}) {
    CHECK(fit(beside_a_number(name, scattered)).id_columns().empty());
  }
  CHECK(fit(beside_a_number("shop_id", [](Index r) { return exact(r % 5); })).id_columns().empty());

  const Data counted = beside_a_number("n", counter);
  CHECK(fit(counted).id_columns() == Names{"n"});
  std::vector<Index> fold = first_rows(60);
  std::erase_if(fold, [](Index row) { return row % 5 == 0; });
  CHECK(fit(counted.select(fold)).id_columns() == Names{"n"});
  CHECK(fit(counted, {.numeric = {"n"}}).id_columns().empty());
  CHECK(fit(counted, {.ignore = {"load"}}).column_names(0) == Names{"n"});
  CHECK(fit(counted, {.id = {"load"}}).id_columns() == Names{"load"});
}

TEST_CASE("an ID stays one when an unlabelled file repeats it") {
  const Data data = beside_a_number("code", [](Index row) { return "A" + exact(row); });
  const std::vector parts{data, data};
  const std::vector<InputRequest> requests{{.name = "in"}};
  CHECK(Schema::fit(parts, {}, requests, Observer::silent()).id_columns() == Names{"code"});
}

TEST_CASE("dates, free text and constants are left out with a note") {
  const auto check_left_out = [](const char* reason, FunctionRef<std::string(Index)> cell) {
    Transcript said;
    const Schema schema = fit(beside_a_number("c", cell), {}, {{.name = "in"}}, said);
    CHECK(schema.blocks().size() == 1);
    CHECK(schema.column_names(0) == Names{"load"});
    check_mentions(said.notes, {reason + std::string(": 'c'")});
  };
  for (const char* start : {"2024-01-", "3/1/20", "12:", "March ", "2024-01-31T08:"}) {
    check_left_out("dates or times", [&](Index row) { return start + exact(10 + row % 5); });
  }
  check_left_out("free text", [](Index row) { return "the pump failed at bay " + exact(row); });
  check_left_out("constant or empty", [](Index) { return "NA"; });
  check_left_out("constant or empty", [](Index row) { return row % 2 == 0 ? "Same" : "same"; });
  check_left_out("constant or empty", [](Index r) { return exact(r % 2 == 0 ? 0.3 : 0.1 + 0.2); });

  const Schema schema = fit(beside_a_number("c", [](Index) { return "7.5"; }));
  REQUIRE(schema.constant_columns().size() == 1);
  CHECK(schema.constant_columns()[0].text == "7.5");
}

TEST_CASE("ranges, months and short codes are categories") {
  for (const Names& levels : {Names{"10-19", "20-29", "30-39"}, Names{"Jan", "Feb", "May"},
                              Names{"AA", "Aa", "aa"}, Names{"1st", "2nd", "3rd"}}) {
    Transcript said;
    const Data data = beside_a_number("c", [&](Index row) { return levels[row % 3]; });
    CHECK(fit(data, {}, {{.name = "in"}}, said).blocks().at(1).width == 3);
    CHECK(said.warnings.empty());
  }
}

TEST_CASE("identical rows still give an input") {
  const Data data = table_of("a,b,y\n5,u,A\n5,u,B");
  const Schema schema = fit(data, {.target = {"y"}});
  CHECK(encode(schema, data).values == Floats{0, 0});
  CHECK(std::get<Names>(decode(schema, 1, encode(schema, data, 1))[0]) == Names{"u", "u"});
}

TEST_CASE("strays are reported, count as missing and leave a column numeric") {
  const Data data = file_of("lab.csv", "dose,n\n6,3\n<5,1\n8,1\n<5,4\n<5,9\n13,2\ninf,6\n");
  const Schema schema = fit(data);
  REQUIRE(schema.blocks().size() == 1);
  Transcript said;
  const Tensor encoded = encode(schema, data, 0, said);
  CHECK(encoded(1, 0) == 0);
  CHECK(encoded(6, 0) == 0);
  check_mentions(said.warnings, {"lab.csv, line 3, column 'dose'", "'<5'", "3 more cells"});
}

TEST_CASE("measurements stay numbers even where words outnumber them") {
  const Data data = beside_a_number("c", [](Index row) {
    return Names{"pending", "lost", "void", exact(std::cos(row))}[row % 4];
  });
  CHECK(fit(data).column_names(0) == Names{"c", "load"});
}

TEST_CASE("numbers in a form that was not parsed never pass in silence") {
  for (const char* form : {"‰", ",20,000 ₹", " kg"}) {
    Transcript said;
    const Data data = beside_a_number("c", [&](Index row) { return exact(row + 1) + form; });
    const Schema schema = fit(data, {}, {{.name = "in"}}, said);
    CHECK(schema.blocks().size() == 1);
    CHECK(schema.id_columns().empty());
    check_mentions(said.warnings, {"'c'", "not plain numbers"});
  }
  Transcript said;
  fit(beside_a_number("c", [](Index r) { return "₹" + exact(r % 3); }), {}, {{.name = "in"}}, said);
  check_mentions(said.warnings, {"'c'", "look like numbers"});
}

TEST_CASE("missing cells and new levels give the training shares") {
  const Schema schema = fit(table_of("c,f\na,y\na,n\nb,y\nc,y\n,"));
  Transcript said;
  const Data later = table_of("c,f\nNA,\nz,y");
  CHECK(encode(schema, later, 0).values == Floats{0.75, 1});
  CHECK(encode(schema, later, 1, said).values == Floats{0.5, 0.25, 0.25, 0.5, 0.25, 0.25});
  check_mentions(said.warnings, {"column 'c'", "'z'", "missing"});
}

TEST_CASE("numeric codes match by value and come back in their own spelling") {
  const Data data = table_of("a,b\n1,007\n2,010\n10,020\n1.0,007");
  const Schema schema = fit(data, {.categorical = {"*"}});
  CHECK(schema.blocks()[0].groups == std::vector<Index>{0, 3, 6});
  const Tensor encoded = encode(schema, table_of("a,b\n10.00,7"));
  CHECK(encoded.values == Floats{0, 0, 1, 1, 0, 0});
  CHECK(decode(schema, 0, encoded) ==
        std::vector<DecodedColumn>{std::vector<double>{10}, Names{"007"}});
}

TEST_CASE("levels past the cap share one input") {
  const Data data = table_of(
      {"town"}, 1000, [](Index row) { return Names{"t" + exact(row < 900 ? row % 100 : row)}; });
  const Schema schema = fit(data);
  REQUIRE(schema.blocks()[0].width == 101);
  Transcript said;
  CHECK(mean_of(column_of(encode(schema, data, 0, said), 100)) == doctest::Approx(0.1));
  CHECK(said.warnings.empty());
  CHECK(encode(schema, table_of("town\nNA"))(0, 100) == doctest::Approx(0.1));
}

TEST_CASE("a category under a bounded domain is coded with that domain's ends") {
  const Data data = table_of("x,c,f\n10,a,M\n20,b,F\n30,c,M");
  const Domain spin{.kind = Kind::bounded, .lowest = -1, .highest = 1, .levels = 2};
  const Schema schema = fit(data, {}, {{.name = "in", .domain = spin}});
  const Tensor encoded = encode(schema, data);
  CHECK(encoded.values == Floats{-1, 1, -1, -1, 1, 0, -1, 1, -1, -1, 1, -1, -1, 1, 1});
  CHECK(decode(schema, 0, encoded) == std::vector<DecodedColumn>{std::vector<double>{10, 20, 30},
                                                                 Names{"a", "b", "c"},
                                                                 Names{"M", "F", "M"}});
  CHECK(fit(data, {}, request(Kind::one_hot)).blocks()[0].groups == std::vector<Index>{0, 3, 6, 8});
}

}  // namespace
}  // namespace dbn::test
