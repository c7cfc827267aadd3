// Files of every released format, with what they gave when they were written. Never rewrite them.
#include "support/models.hpp"

namespace dbn::test {
namespace {

std::filesystem::path format_file(const std::string& name) {
  return in_source("tests/formats") / name;
}

Tensor recorded(const std::string& name, Index first_column = 0) {
  const Table table = Data::read(format_file(name)).table;
  Tensor values(table.rows(), table.columns() - first_column);
  for (Index r = 0; r < values.rows; ++r) {
    for (Index c = 0; c < values.columns; ++c) values(r, c) = table.number(r, first_column + c);
  }
  return values;
}

}  // namespace

TEST_CASE("a classifier of format 1 opens whole, and predicts as recorded") {
  const Data data = Data::read(format_file("rows.csv"));
  const Model model = Model::load(format_file("1-classifier.dbn"));
  const Predictions predictions = model.predict(data);
  CHECK(predictions.labels ==
        Data::read(format_file("1-predictions.csv")).table.texts("prediction"));
  CHECK(largest_difference(predictions.probabilities, recorded("1-predictions.csv", 1)) < 1e-5);
  CHECK(largest_difference(model.transform(data, {.stage = Stage::pretrained}),
                           recorded("1-features.csv")) < 1e-5);
  CHECK(cross_validation(model)->scores.size() == 2);

  const Columns columns = reconstruct(model, data);
  const Table expected = Data::read(format_file("1-reconstruction.csv")).table;
  REQUIRE(columns.names == expected.names());
  for (Index c = 0; c < expected.columns(); ++c) {
    if (const auto* numbers = std::get_if<0>(&columns.values[c])) {
      CHECK(numbers->back() == doctest::Approx(expected.number(data.rows() - 1, c)).epsilon(1e-4));
    } else {
      CHECK(std::get<1>(columns.values[c]) == expected.texts(columns.names[c]));
    }
  }
}

TEST_CASE("a regressor of format 1 predicts as recorded") {
  const Predictions found =
      Model::load(format_file("1-regressor.dbn")).predict(Data::read(format_file("rows.csv")));
  const Tensor expected = recorded("1-values.csv");
  for (Index r = 0; r < expected.rows; ++r) {
    CHECK(found.values[0][r] == doctest::Approx(expected(r, 0)).epsilon(1e-5));
  }
}

TEST_CASE("a label RBM and a recommender of format 1 predict as recorded") {
  const Data data = Data::read(format_file("rows.csv"));
  CHECK(largest_difference(Model::load(format_file("1-label-rbm.dbn")).predict(data).probabilities,
                           recorded("1-label-predictions.csv", 1)) < 1e-5);
  const std::vector<double> ratings =
      Recommender::load(format_file("1-recommender.dbn")).predict(data);
  CHECK(largest_difference(tensor_of(1, {ratings.begin(), ratings.end()}),
                           recorded("1-ratings.csv")) < 1e-3);
}

TEST_CASE("the deep and unrestricted models of format 1 reconstruct as recorded") {
  const Data data = Data::read(format_file("rows.csv"));
  for (const std::string kind : {"autoencoder", "up-down", "dbm", "boltzmann"}) {
    INFO(kind);
    const Model model = Model::load(format_file("1-" + kind + ".dbn"));
    CHECK(largest_difference(model.transform(data), recorded("1-" + kind + "-features.csv")) <
          1e-4);
    const Table expected = Data::read(format_file("1-" + kind + "-rows.csv")).table;
    const Columns columns = reconstruct(model, data);
    REQUIRE(columns.names == expected.names());
    CHECK(std::get<0>(columns.values.front()).back() ==
          doctest::Approx(expected.number(data.rows() - 1, 0)).epsilon(1e-4));
  }
}

TEST_CASE("a model that is cut at any offset, or has any byte changed, is refused") {
  const std::string whole = read_bytes(format_file("1-regressor.dbn"));
  const Model model = Model::from_bytes(whole);
  CHECK(same_weights(model, Model::from_bytes(model.to_bytes())));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1 << at % 8;
    CHECK_THROWS_AS(Model::from_bytes(changed), InputError);
    CHECK_THROWS_AS(Model::from_bytes(whole.substr(0, at)), InputError);
  }
}

}  // namespace dbn::test
