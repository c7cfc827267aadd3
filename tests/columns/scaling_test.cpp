#include "fixtures.hpp"

namespace dbn::test {
namespace {

using Kind = Domain::Kind;

Data one_column(const std::vector<double>& values) {
  return table_of({"v"}, std::ssize(values), [&](Index row) { return Names{exact(values[row])}; });
}

std::vector<double> drawn(Index count, FunctionRef<double(double)> from_normal) {
  std::mt19937 random(1);
  std::normal_distribution normal;
  std::vector<double> values(count);
  for (double& value : values) value = from_normal(normal(random));
  return values;
}

/// Mostly zeros, and otherwise whole numbers up to `top`. The first column is always zero.
Tensor pixels(Index columns, int top) {
  std::mt19937 random(2);
  return tensor_of(50, columns, [&](Index, Index column) {
    return column == 0 || random() % 2 == 0 ? 0 : random() % (top + 1);
  });
}

Tensor divided(Tensor values, float divisor) {
  for (float& value : values.values) value /= divisor;
  return values;
}

TEST_CASE("ordinary columns are standardised exactly, whatever their units") {
  for (const auto& [centre, spread] : {std::pair{1e9, 1e-2}, {0.0, 1e-6}, {-5e4, 8e3}}) {
    const auto values = drawn(500, [&](double z) { return centre + spread * z; });
    const Data data = one_column(values);
    const Tensor expected = tensor_of(500, 1, [&](Index row, Index) {
      return (values[row] - mean_of(values)) / deviation_of(values);
    });
    CHECK(largest_difference(encode(fit(data), data), expected) < 1e-3);
  }
}

TEST_CASE("a wild outlier leaves the bulk its spread") {
  for (const double wild : {1e4, -1e9, 1e300}) {
    auto values = drawn(300, [](double z) { return 50 + 2 * z; });
    values.push_back(wild);
    const Data data = one_column(values);
    std::vector<double> encoded = column_of(encode(fit(data), data), 0);
    CHECK(std::abs(encoded.back()) <= 20);
    encoded.pop_back();
    CHECK(deviation_of(encoded) == doctest::Approx(1).epsilon(0.1));

    encoded = column_of(encode(fit(data, {}, request(Kind::bounded)), data), 0);
    encoded.pop_back();
    CHECK(deviation_of(encoded) > 0.08);
  }
}

TEST_CASE("heavy tails are squashed, and decoding undoes it") {
  const auto values = drawn(2000, [](double z) { return std::exp(2.5 * z); });
  const Data data = one_column(values);
  for (const Kind kind : {Kind::real, Kind::non_negative}) {
    const Schema schema = fit(data, {}, request(kind));
    check_mentions(schema.describe(0), {"squashed"});
    const Tensor encoded = encode(schema, data);
    CHECK(deviation_of(column_of(encoded, 0)) == doctest::Approx(1).epsilon(0.2));
    const auto back = std::get<std::vector<double>>(decode(schema, 0, encoded)[0]);
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      worst = std::max(worst, std::abs(back[i] - values[i]) / (1 + values[i]));
    }
    CHECK(worst < 1e-5);
    CHECK(encode(schema, table_of("v\nNA"))(0, 0) ==
          doctest::Approx(mean_of(column_of(encoded, 0))));
  }
}

TEST_CASE("extreme values at prediction stay bounded") {
  const Data data = one_column({1, 2, 4});
  const Data later = one_column({1e308, -1e308});
  CHECK(encode(fit(data), later).values == std::vector<float>{20, -20});
  CHECK(encode(fit(data, {}, request(Kind::bounded)), later).values == std::vector<float>{1, 0});
}

TEST_CASE("each explicit scaling follows its formula") {
  const Data data = one_column({0, 3, 4, 12});
  const auto check = [&](Kind kind, Scaling scale, double centre, double spread) {
    const Tensor expected = tensor_of(
        4, 1, [&](Index row, Index) { return (data.table.number(row, 0) - centre) / spread; });
    CHECK(largest_difference(encode(fit(data, {}, request(kind, scale)), data), expected) < 1e-6);
  };
  check(Kind::real, Scaling::standard, 4.75, deviation_of({0, 3, 4, 12}));
  check(Kind::real, Scaling::range, 0, 12);
  check(Kind::real, Scaling::none, 0, 1);
  check(Kind::bounded, Scaling::automatic, 0, 12);
  check(Kind::non_negative, Scaling::automatic, 0, 6.5);
  check(Kind::counts, Scaling::automatic, 0, 1);
}

TEST_CASE("without scaling a value outside the domain is refused, with its place") {
  const Data good = table_of("a,b\n0,1\n0.5,1");
  const Schema schema = fit(good, {}, request(Kind::bounded, Scaling::none));
  CHECK(schema.blocks()[0].width == 2);
  check_refused([&] { encode(schema, file_of("t.csv", "a,b\n0,1\n1,-2.5\n3,0\n")); },
                {"t.csv, line 3, column 'b'", "-2.5", "these units", "0 to 1"});
  Tensor array(3, 2);
  array(2, 1) = 3;
  check_refused([&] { encode(schema, Data(Table(array))); }, {"row 3", "'3'"});
  check_refused([&] { encode(schema, bytes_of(array)); }, {"row 3", "'3'"});
  check_refused([&] { encode(fit(good, {}, request(Kind::counts)), table_of("a,b\n-1,0")); },
                {"'-1'"});
}

TEST_CASE("image-like data is one bounded block on one scale, with every column") {
  const auto check = [](const Data& data, const Tensor& expected) {
    Transcript said;
    const Schema schema = fit(data, {}, {{.name = "in"}}, said);
    REQUIRE(schema.blocks().size() == 1);
    CHECK(schema.blocks()[0].name == "in");
    CHECK(schema.blocks()[0].domain.kind == Kind::bounded);
    CHECK(largest_difference(encode(schema, data), expected) < 1e-7);
    CHECK(said.notes.size() < 200);
  };
  check(bytes_of(pixels(70, 250)), divided(pixels(70, 250), 255));
  check(bytes_of(pixels(5, 1)), pixels(5, 1));
  check(Table(pixels(5, 1)), pixels(5, 1));
  check(Table(pixels(784, 255)), divided(pixels(784, 255), 255));
  check(Table(pixels(64, 16)), divided(pixels(64, 16), 16));
  check(Table(divided(pixels(64, 16), 16)), divided(pixels(64, 16), 16));
}

TEST_CASE("measurements are not taken for an image") {
  std::mt19937 random(3);
  std::uniform_real_distribution uniform;
  const Tensor scaled = tensor_of(100, 40, [&](Index, Index) { return uniform(random); });
  CHECK(fit(Table(scaled)).blocks()[0].domain.kind == Kind::real);
  for (const double unit : {1e-6, 3.0}) {
    const Tensor flags_and_one = tensor_of(100, 40, [&](Index, Index column) {
      return column == 0 ? unit * static_cast<double>(random() % 30) : random() % 2;
    });
    CHECK(fit(Table(flags_and_one)).column_names(0) == Names{"x1"});
  }
}

TEST_CASE("real units standardise an image as a whole") {
  const Data data = bytes_of(pixels(70, 255));
  const Tensor encoded = encode(fit(data, {}, request(Kind::real)), data);
  const std::vector<double> all(encoded.values.begin(), encoded.values.end());
  CHECK(encoded.columns == 70);
  CHECK(std::abs(mean_of(all)) < 1e-6);
  CHECK(deviation_of(all) == doctest::Approx(1));
}

TEST_CASE("only the rows given are fitted") {
  const Data data = table_of("v\n1\n2\n6\n1000\noops");
  CHECK(fit(data.select({0, 1, 2})).to_json() == fit(table_of("v\n1\n2\n6")).to_json());
}

}  // namespace
}  // namespace dbn::test
