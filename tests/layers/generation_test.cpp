#include "enumeration.hpp"

namespace dbn::test {
namespace {

Description table_rbm() {
  return Description::read(in_source("models/table-rbm.yaml")).with({"pretrain.updates=2000"});
}

}  // namespace

// With 24 states, sampling noise alone gives a distance of about 0.012.
TEST_CASE("samples follow the RBM's distribution, and its conditionals when columns are given") {
  const Model model = scrambled(train(tiny_rbm(), tiny_table(40)), 1, 1);
  const Enumerated exact(model);
  const auto all = encoded(model, sample(model, {.rows = draws, .steps = 40}));
  CHECK(variation(all, exact.visible_states, [&](const Vector& v) { return exact.weight(v); }) <
        0.02);

  const auto given = encoded(
      model, sample(model, {.rows = draws, .steps = 40, .given = {{"x2", "1"}, {"x4", "2"}}}));
  CHECK(variation(given, exact.visible_states,
                  [&](const Vector& v) { return v[1] * v[5] * exact.weight(v); }) < 0.015);
  check_refused([&] { sample(model, {.given = {{"x4", "7"}}}); }, {"'x4'", "'7'"});
  check_refused([&] { sample(model, {.given = {{"x5", "1"}}}); }, {"no input 'x5'"});
}

TEST_CASE("an input that is called 'label' can be given") {
  const Data data(Table::from_cells(
      {"flag", "label"},
      {{"0", "oak"}, {"1", "ash"}, {"1", "oak"}, {"0", "ash"}, {"1", "oak"}, {"0", "ash"}}));
  const Model model = trained("{layers: [{type: rbm, size: 2}], pretrain: {epochs: 0}}", data);
  const Columns rows = sample(model, {.rows = 20, .steps = 4, .given = {{"label", "oak"}}});
  CHECK(std::get<1>(rows.values.at(1)) == std::vector<std::string>(20, "oak"));
}

TEST_CASE("a stack's samples come from its top RBM, passed down") {
  const Model model = scrambled(trained("{precision: f32, layers: [{type: rbm, size: 3}, {type: "
                                        "rbm, size: 2}], pretrain: {epochs: 0}}",
                                        data_of(Dice(1).bits(20, 4))),
                                1.5, 2);
  const Enumerated lower(model), upper(model, 1);
  const auto probability = [&](const Vector& v) {
    double sum = 0;
    for (const Vector& h : lower.hidden_states) {
      double total = 0;
      for (const Vector& other : lower.visible_states) total += lower.weight(other, h);
      sum += lower.weight(v, h) / total * upper.weight(h);
    }
    return sum;
  };
  const auto rows = encoded(model, sample(model, {.rows = draws, .steps = 40}));
  CHECK(variation(rows, lower.visible_states, probability) < 0.02);
  CHECK(variation(rows, lower.visible_states, [&](const Vector& v) { return lower.weight(v); }) >
        0.1);
}

TEST_CASE("sampled documents have the length that was asked for") {
  const Model model = trained(
      "{layers: [{type: input, units: replicated-softmax}, {type: rbm, size: 2}], pretrain: "
      "{epochs: 3}}",
      {Table(sparse_of(tensor_of(3, {1, 0, 2, 0, 4, 1})))});
  for (const Vector& row : encoded(model, sample(model, {.rows = 5, .steps = 4, .length = 17}))) {
    CHECK(row[0] + row[1] + row[2] == 17);
  }
  check_refused([&] { sample(model, {.length = 0}); }, {"length", "1 or more"});
}

TEST_CASE("an imputed number is its conditional mean, beside a known number and a flag") {
  Tensor rows = Dice(3).normals(50, 3);
  for (Index r = 0; r < 50; ++r) rows(r, 2) = r % 2;
  const Model model = scrambled(
      trained("{layers: [{type: rbm, size: 3}], pretrain: {epochs: 0}}", data_of(rows)), 0.8, 3);
  Tensor line(1001, 3);
  for (Index r = 0; r < line.rows; ++r)
    std::ranges::copy(std::array{0.5F, 0.03F * r - 15, 1.0F}, line.row(r).begin());
  const std::vector<double> energies = free_energy(model, data_of(line));
  double total = 0, moment = 0;
  for (Index r = 0; r < line.rows; ++r) {
    total += std::exp(-energies[r]);
    moment += std::exp(-energies[r]) * line(r, 1);
  }
  const Columns filled = impute(model, data_of(tensor_of(3, {0.5, NAN, 1})), {.steps = 20'000});
  CHECK(std::abs(std::get<0>(filled.values[1])[0] - moment / total) < 0.03);
  CHECK(std::abs(moment / total) > 0.2);  // so the training mean would fail
  CHECK(std::get<0>(filled.values[0])[0] == 0.5);
}

TEST_CASE(
    "imputation fills a mixed table from its other cells, and leaves those as they were typed") {
  Dice dice(4);
  std::vector<std::vector<std::string>> rows;
  for (int r = 0; r < 300; ++r) {
    const int kind = r % 3;
    rows.push_back({fmt::format("N{:03}", r), fmt::format("{:.2f}", 10 * kind + dice.normal()),
                    std::array{"oak", "ash", "elm"}.at(kind), kind == 2 ? "yes" : "no", "north"});
    if (r % 7 == 0) rows.back()[1 + r / 7 % 4] = r % 2 == 0 ? "" : "NA";
  }
  rows[1][1] = "010.50";
  rows[2][1] = "<5";
  const Data data(Table::from_cells({"id", "height", "tree", "tall", "site"}, rows));
  const Columns filled = impute(train(table_rbm(), data), data);
  REQUIRE(filled.names == data.table.names());
  for (int r = 0; r < 300; ++r) {
    for (int c = 0; c < 5; ++c) {
      const std::string& cell = std::get<1>(filled.values[c])[r];
      if (!data.table.missing(r, c)) {
        CHECK(cell == rows[r][c]);
      } else if (c == 1) {
        CHECK(std::abs(std::stod(cell) - 10 * (r % 3)) < 2.5);
      } else {
        CHECK(cell == rows[3 + r % 3][c]);
      }
    }
  }
}

TEST_CASE("unusual rows get the highest scores") {
  Tensor rows = Dice(5).normals(400, 4, 0.1);
  for (Index i = 0; i < 1600; ++i) rows.values[i] += i / 4 % 2;
  const Model model = train(table_rbm(), data_of(rows));
  std::ranges::copy(std::array{0, 1, 1, 0}, rows.row(17).begin());  // each value alone is usual
  const Columns scores = score(model, data_of(rows));
  REQUIRE(scores.names == std::vector<std::string>{"free_energy", "reconstruction_error"});
  for (const DecodedColumn& column : scores.values) {
    CHECK(std::ranges::max_element(std::get<0>(column)) - std::get<0>(column).begin() == 17);
  }
}

}  // namespace dbn::test
