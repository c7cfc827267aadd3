#include "fixtures.hpp"

namespace dbn::test {
namespace {

using Speller = FunctionRef<std::string(Index)>;

/// 60 rows of a column under test and an ordinary one, called load.
Data with_load(const std::string& name, Speller cell) {
  return table_of({name, "load"}, 60, [&](Index r) { return Names{cell(r), exact(std::sin(r))}; });
}

bool is_learned(const std::string& name, Speller cell) {
  const Schema schema = fit(with_load(name, cell));
  return schema.blocks().size() > 1 || schema.column_names(0).size() > 1;
}

Schema trained_on(const Data& data, const Names& target, Observer& said = Observer::silent()) {
  Schema schema = fit(data, {.target = target}, {{.name = "in"}}, said);
  schema.fit_target(data, target, Task::classification, said);
  return Schema::from_json(schema.to_json());
}

Data cycling(const std::string& name, const Names& cells) {
  return with_load(name, [&](Index row) { return cells[row % cells.size()]; });
}

TEST_CASE("a column that gives the labels away is no input") {
  const Data copy = cycling("y", {"0", "1", "2"});
  const Data by_name(copy.table,
                     table_of({"y"}, 60, [](Index r) { return Names{exact(r % 2)}; }).table);
  const Data by_value(copy.table,
                      Table(tensor_of(60, 1, [](Index r, Index) { return r == 7 ? NAN : r % 3; })));
  Transcript said;
  for (const Data& data : {by_name, by_value}) {
    CHECK(trained_on(data, {}, said).column_names(0) == Names{"load"});
    check_refused([&] { fit(copy).fit_target(data, {}, Task::classification, said); },
                  {"'y'", "--target"});
  }
  check_mentions(said.notes, {"labels' name: 'y'"});
  check_mentions(said.warnings, {"equal to the labels", "'y'"});

  Schema wanted =
      Schema::from_json(fit(by_value, {}, {{.name = "in", .columns = {"y"}}}).to_json());
  wanted.fit_target(by_value, {}, Task::classification, said);
  CHECK(wanted.column_names(0) == Names{"y"});
  CHECK(trained_on(by_value.select(first_rows(4)), {}).column_names(0) == Names{"y", "load"});
  const Data numbered(cycling("0", {"3", "4", "6"}).table,
                      table_of({"0"}, 60, [](Index r) { return Names{exact(r % 2)}; }).table);
  CHECK(trained_on(numbered, {}).column_names(0) == Names{"0", "load"});
}

TEST_CASE("moments written as numbers are left out, and durations stay") {
  const auto from = [](double start) {
    return [=](Index r) { return exact(start + r * 37 % 101); };
  };
  for (const char* name : {"Timestamp", "ts", "created_at", "time"}) {
    CHECK(!is_learned(name, from(1.7e9)));
    CHECK(!is_learned(name, from(1.7e12)));
  }
  CHECK(!is_learned("date", from(45000)));
  CHECK(is_learned("time", from(45000)));
  CHECK(is_learned("time", from(3)));
  CHECK(is_learned("revenue", from(1.7e9)));
}

TEST_CASE("an ID may repeat, and a run of numbers need not be one") {
  CHECK(!is_learned("patient_id", [](Index r) { return "P" + exact(divide_up(r + 1, 3) - 1); }));
  CHECK(!is_learned("patient_id", [](Index r) { return exact(divide_up(r + 1, 3) - 1); }));
  CHECK(!is_learned("patient_id", [](Index r) { return exact(divide_up(r + 1, 5) - 1); }));
  CHECK(fit(cycling("store_id", {"4", "9", "17"})).blocks().at(1).width == 3);
  const auto scattered = [](Index r) { return exact(1000 + r * 37 % 101); };
  for (const char* name : {"MRN", "Patient No", "sample_number", "serial", "patientid"}) {
    CHECK(!is_learned(name, scattered));
  }
  CHECK(is_learned("Reynolds number", scattered));
  CHECK(is_learned("temperature", [](Index r) { return exact(20 + r); }));
}

TEST_CASE("a row counter may start anywhere, but years are numbers, in a fold too") {
  std::vector<Index> fold = first_rows(60);
  std::erase_if(fold, [](Index row) { return row % 4 < 2; });
  for (const Index start : {5, 101, 1000, 1960, 250'001}) {
    const Data data = with_load("c", [&](Index r) { return exact(start + r); });
    const Names ids = start == 1960 ? Names() : Names{"c"};
    CHECK(fit(data).id_columns() == ids);
    CHECK(fit(data.select(fold)).id_columns() == ids);
  }
  CHECK(is_learned("wavelength", [](Index r) { return exact(400 + 2 * r); }));
}

TEST_CASE("a match by position is told, and refused where the cells speak against it") {
  const auto array = [](FunctionRef<double(Index)> first, FunctionRef<double(Index)> last) {
    return Data(
        Table(tensor_of(40, 2, [&](Index r, Index c) { return c == 0 ? first(r) : last(r); })));
  };
  const auto wave = [](Index r) { return std::sin(r); };
  const auto label = [](Index r) -> double { return r % 2; };
  const Schema schema = trained_on(array(wave, label), {"x2"});
  Transcript said;
  const Tensor expected = encode(schema, array(wave, label), 0, said);
  check_mentions(said.notes, {"by position", "'x2' taken as the target"});
  for (const double filler : {-1.0, std::nan("")}) {
    CHECK(encode(schema, array(wave, [&](Index) { return filler; })) == expected);
  }
  check_refused([&] { encode(schema, array(label, wave)); }, {"'x2'", "none of the classes"});
  const Data counted = array([](Index r) -> double { return r; }, label);
  check_refused([&] { encode(schema, counted); }, {"numbers the rows"});
  CHECK(encode(trained_on(counted, {"x2"}), counted).rows == 40);
}

TEST_CASE("LIBSVM files that count from different indices are told apart") {
  const Schema schema = fit(file_of("a.svm", "1 1:1 2:3\n0 2:1\n"));
  check_refused([&] { encode(schema, file_of("b.svm", "1 0:1 1:3\n")); }, {"start at 0", "at 1"});
}

TEST_CASE("data on another scale is warned of, and images are refused") {
  const auto scaled = [](double factor, Index phase) {
    return with_load("km", [=](Index r) { return exact(factor * (2 + std::cos(r + phase))); });
  };
  const auto warnings = [](const Data& training, const Data& later) {
    Transcript said;
    encode(fit(training), later, 0, said);
    return said.warnings;
  };
  CHECK(warnings(scaled(1, 0), scaled(1.1, 99)).empty());
  for (const double factor : {1e-3, 100.0}) {
    check_mentions(warnings(scaled(1, 0), scaled(factor, 0)), {"of 'km' lie far"});
  }
  check_mentions(warnings(table_of("dose\n0\n5"), table_of("dose\n50")), {"'dose'"});

  const auto images = [](double full) {
    return Data(Table(tensor_of(20, 64, [&](Index r, Index c) {
      return std::array{0, 0, 102, 255}[(r + c) % 4] * full / 255;
    })));
  };
  for (const auto& requests : {request(Domain::Kind::bounded), request(Domain::Kind::real)}) {
    check_refused([&] { encode(fit(images(255), {}, requests), images(1)); }, {"multiply"});
    check_refused([&] { encode(fit(images(1), {}, requests), images(255)); }, {"divide"});
  }
  CHECK(warnings(images(255), images(0)).empty());
}

TEST_CASE("classes keep spellings apart that are one number") {
  for (const Names& cells : {Names{"1.1", "1.10"}, Names{"250.0", "250.00", "V45"},
                             Names{"9007199254740992", "9007199254740993"}}) {
    const Data data = cycling("y", cells);
    const Schema schema = trained_on(data, {"y"});
    CHECK(schema.target().classes == cells);
    CHECK(encode_targets(schema, data.select({1, 0})).classes == std::vector<Index>{1, 0});
  }
}

TEST_CASE("truth values match in any spelling") {
  const Schema schema = trained_on(cycling("y", {"False", "True", "TRUE"}), {"y"});
  CHECK(schema.target().classes == Names{"False", "True"});
  CHECK(encode_targets(schema, table_of("Y,LOAD\ntrue,1\n0,1")).classes ==
        std::vector<Index>{1, 0});
  for (const char* training : {"f\nFalse\nTrue", "f\nno\nyes", "f\n0\n1"}) {
    CHECK(encode(fit(table_of(training)), table_of("F\n1\n0\nTRUE\nNo")).values ==
          std::vector<float>{1, 0, 1, 0});
  }
  check_refused([] { encode(fit(table_of("a,A\n1,2\n2,1")), table_of("a\n1")); }, {"lacks", "'A'"});
}

TEST_CASE("unlabelled rows and lone classes are reported") {
  Transcript said;
  trained_on(with_load("y", [](Index r) { return r == 0 ? "odd" : Names{"NA", "EU", ""}[r % 3]; }),
             {"y"}, said);
  check_mentions(said.notes, {"21 labelled rows", "39 unlabelled rows"});
  check_mentions(said.warnings, {"'NA'", "19 rows", "single row", "'odd'"});
}

TEST_CASE("labels keep their names and lose their IDs") {
  const Data data(table_of("x\n1\n2\n4").table, table_of("id,price\n0,5\n1,6\n2,10").table);
  Schema schema = fit(data);
  Transcript said;
  schema.fit_target(data, {}, Task::regression, said);
  CHECK(schema.target().columns == Names{"price"});
  CHECK(schema.target().means == std::vector<double>{7});
  check_mentions(said.notes, {"target: 1 number ('price') in 3 labelled rows"});
}

TEST_CASE("a tick box is a flag whose blank is off") {
  for (const char* mark : {"x", "1"}) {
    const Schema schema = Schema::from_json(fit(cycling("t", {mark, "", "", ""})).to_json());
    CHECK(encode(schema, cycling("t", {mark, "", "NA"}).select({0, 1, 2}), 1).values ==
          std::vector<float>{1, 0, 0.25});
  }
}

TEST_CASE("numbers with short endings are categories, but limits are not") {
  CHECK(fit(cycling("c", {"1", "2", "3", "3a", "3b", "4"})).blocks().at(1).width == 6);
  CHECK(fit(cycling("c", {"0", "1", "2", "3+"})).blocks().at(1).width == 4);
  CHECK(fit(cycling("c", {"6", "7", "9", "<5"})).column_names(0) == Names{"c", "load"});
}

}  // namespace
}  // namespace dbn::test
