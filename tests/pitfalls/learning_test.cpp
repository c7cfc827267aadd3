// Ways in which RBM and DBN tools end normally and have learned nothing. All use default settings.
#include <set>

#include "support/reference_net.hpp"

namespace dbn::test {
namespace {

Model trained_by(const char* file, const Data& data, Observer& observer = Observer::silent()) {
  return train(Description::read(in_source("models") / file), data,
               {.runtime = {.observer = &observer}});
}

double accuracy(const Model& model, const Data& data) {
  return evaluate(model, data).accuracy->value;
}

const char* const one_rbm = "layers: [{type: rbm, size: 8}]";
const char* const least_classifier = "layers: [{type: rbm, size: 8}, {type: classifier}]";

}  // namespace

TEST_CASE("a deep net on rows sorted by label predicts every class") {
  const Model model = trained(
      "layers: [{type: rbm, size: 32}, {type: rbm, size: 32}, "
      "{type: rbm, size: 32}, {type: classifier}]",
      clusters(500, 64, 10, 1));
  const Data fresh = clusters(500, 64, 10, 1, 2);
  const std::vector<std::string> labels = model.predict(fresh).labels;
  CHECK(std::set(labels.begin(), labels.end()).size() == 10);
  CHECK(accuracy(model, fresh) > 0.9);
}

TEST_CASE("large values need no scaling by the user") {
  std::vector<std::vector<std::string>> rows(10, {"100", "100", "100", "A"});
  rows.resize(20, {"200", "200", "200", "B"});
  const Data data(Table::from_cells({"a", "b", "c", "y"}, rows));
  CHECK(accuracy(trained(least_classifier, data, {"data.target=y"}), data) == 1);
}

TEST_CASE("a regression works in its target's own units: large, negative or tiny") {
  for (const double scale : {1.0, -1.0, 2e-11}) {
    const auto sample = [&](unsigned seed) {
      const Tensor x = Dice(seed).normals(200, 2);
      Tensor y(200, 1);
      for (Index r = 0; r < 200; ++r)
        y(r, 0) = scale * (50'000 + 8'000 * x(r, 0) - 3'000 * x(r, 1));
      return data_of(x, y);
    };
    const Model model =
        scale == 1 ? trained_by("table-regression.yaml", sample(1))
                   : trained("layers: [{type: rbm, size: 16}, {type: regressor}]", sample(1));
    CHECK(evaluate(model, sample(2)).r2->value > 0.95);
    CHECK(std::abs(model.predict(data_of(Tensor(1, 2))).values[0][0] / scale - 50'000) < 1'000);
  }
}

TEST_CASE("the four rows of XOR are learned") {
  const Data data = data_of(tensor_of(2, {0, 0, 0, 1, 1, 0, 1, 1}), tensor_of(1, {0, 1, 1, 0}));
  int solved = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    solved += accuracy(trained(least_classifier, data, {fmt::format("seed={}", seed)}), data) == 1
                  ? 1
                  : 0;
  }
  CHECK(solved >= 9);
}

TEST_CASE("a Gaussian RBM learns two tight clusters, not just their mean") {
  for (const std::array<float, 2> apart : {std::array{0.32F, 0.32F}, std::array{0.45F, 0.0F}}) {
    const auto centre = [&](Index r, Index c) { return 0.3 + (r % 2 == 0 ? 0 : apart.at(c)); };
    Tensor points = Dice(1).normals(200, 2, 0.03);
    for (Index i = 0; i < 400; ++i) points.values[i] += centre(i / 2, i % 2);
    const Columns found = reconstruct(trained(one_rbm, data_of(points)), data_of(points));
    double farthest = 0;
    for (Index r = 0; r < 200; ++r) {
      farthest = std::max(farthest, std::hypot(std::get<0>(found.values[0])[r] - centre(r, 0),
                                               std::get<0>(found.values[1])[r] - centre(r, 1)));
    }
    CHECK(farthest < 0.12);  // the mean is 0.225 from each centre
  }
}

TEST_CASE("values outside 0 to 1 get real-valued units, or a refusal that names the cell") {
  Tensor values(50, 3);
  Dice dice(1);
  for (float& value : values.values) value = dice.uniform(-3, 3);
  values(0, 0) = -2.5;
  Transcript said;
  const Model model = trained(one_rbm, data_of(values), {}, said);
  CHECK(model.graph()[0].units.type.name() == "gaussian");
  check_mentions(said.notes, {"gaussian"});
  check_refused(
      [&] {
        trained("layers: [{type: input, units: bernoulli, scale: none}, {type: rbm}]",
                data_of(values));
      },
      {"row 1", "'x1'", "-2.5"});
}

TEST_CASE("training does not go on after it has diverged") {
  const Data data = clusters(200, 10, 2, 1);
  for (const char* rest :
       {"units: bernoulli}]", "units: relu}]", "units: bernoulli, pretrain: {optimizer: sgd}}]"}) {
    try {
      trained(std::string("layers: [{type: rbm, name: h, ") + rest, data, {"pretrain.rate=10"});
      FAIL_CHECK("no divergence was reported for ", rest);
    } catch (const Error& error) {
      check_mentions(error.what(), {"'h'", "epoch", "pretrain.rate 10"});
    }
  }
}

TEST_CASE("a rate that the library chose is lowered until training is stable") {
  Transcript said;
  const Data data = clusters(100, 200, 2, 0.2);
  const Model model =
      trained("{layers: [{type: rbm, size: 400, units: gaussian}], pretrain: {epochs: 30}}", data,
              {}, said);
  check_mentions(said.warnings, {"diverged", "starting again"});
  const Score error = *evaluate(model, data).reconstruction_error;
  CHECK(error.value < error.baseline);
}

TEST_CASE("the variance of a constant or nearly constant column stays above its floor") {
  Tensor values = Dice(1).normals(100, 3);
  for (Index r = 0; r < 100; ++r) {
    values(r, 0) = 0.5;
    values(r, 1) = r == 0 ? 1e-4 : 0;
  }
  const Model model =
      trained("layers: [{type: input, units: gaussian, scale: none}, {type: rbm, size: 8}]",
              data_of(values));
  const Tensor& logs = model.tensors(Stage::pretrained).at("rbm1/visible/input/log_variance");
  REQUIRE(logs.columns == 3);
  for (const float value : logs.values) {
    CHECK(std::isfinite(value));
    CHECK(std::exp(value) > 0.0099);
  }
}

TEST_CASE("free energy does not overflow") {
  const Model shape =
      trained("{layers: [{type: rbm, size: 1, units: bernoulli}], pretrain: {epochs: 0}}",
              data_of(tensor_of(1, {0, 1})));
  for (const auto& [weight, expected] : {std::pair(1000.0F, -1000.0), std::pair(-1000.0F, 0.0)}) {
    Tensors tensors = scrambled(shape, 0, 1).tensors(Stage::pretrained);
    tensors["rbm1/weights/input"] = Tensor(1, 1, weight);
    CHECK(std::abs(free_energy(with_tensors(shape, tensors), data_of(Tensor(1, 1, 1)))[0] -
                   expected) < 1e-9);
  }
}

TEST_CASE("no row is dropped when the batch does not divide the rows") {
  for (const char* algorithm : {"pretrain.algorithm=cd", "pretrain.algorithm=pcd"}) {
    for (const Index rows : {13, 11, 3}) {
      // Rows swap two values, which leaves the moments, and so the start, as they were.
      const auto weights = [&](const Tensor& values) {
        const Model model = trained(
            "{layers: [{type: input, units: bernoulli, scale: none}, {type: rbm, size: 4}],"
            " pretrain: {epochs: 1, batch: 10}}",
            data_of(values), {algorithm});
        CHECK(model.transform(data_of(values)).rows == rows);
        return model.tensors(Stage::pretrained).at("rbm1/weights/input");
      };
      Tensor values(rows, 3);
      for (Index i = 0; i < 3 * rows; ++i) values.values[i] = (i * 7 % 64) / 64.0F;
      const Tensor base = weights(values);
      for (Index row = 0; row < rows; ++row) {
        Tensor changed = values;
        std::swap(changed(row, 0), changed((row + 1) % rows, 0));
        CHECK(weights(changed) != base);
      }
    }
  }
}

TEST_CASE("one column, one unit and one row all work") {
  Tensor x(30, 1), y(30, 1);
  for (Index r = 0; r < 30; ++r) {
    x(r, 0) = 0.37 * r;
    y(r, 0) = r < 15 ? 0 : 1;
  }
  const Model model = trained(
      "layers: [{type: rbm, size: 1}, {type: rbm, size: 5}, {type: classifier}]", data_of(x, y));
  CHECK(model.predict(data_of(Tensor(1, 1, 1))).labels == std::vector<std::string>{"0"});
  CHECK(model.predict(data_of(Tensor(1, 1, 10))).labels == std::vector<std::string>{"1"});
}

TEST_CASE("a seed fixes the result, another changes it, and successive draws differ") {
  const Data data = clusters(300, 100, 3, 1);
  const auto model = [&](Index seed, Index threads) {
    return train(Description::parse(fmt::format(
                     "{{seed: {}, layers: [{{type: rbm}}], pretrain: {{epochs: 2}}}}", seed)),
                 data, {.runtime = {.threads = threads}});
  };
  CHECK(same_weights(model(7, 1), model(7, 2)));
  CHECK_FALSE(same_weights(model(7, 2), model(8, 2)));

  // With weights that stand still and one row, only fresh draws can move the loss.
  const Model still = trained(
      "{layers: [{type: input, units: gaussian, scale: none}, {type: rbm, size: 64}],"
      " pretrain: {epochs: 6, rate: 1e-30}}",
      data.select({0}));
  const std::vector<float>& losses = still.tensors(Stage::pretrained).at("rbm1/curve/loss").values;
  CHECK(std::set(losses.begin(), losses.end()).size() == 6);
}

TEST_CASE("a row gives the same features and scores alone as among others") {
  const Data data = clusters(600, 70, 3, 1);
  const Model model = trained(
      "{layers: [{type: rbm, size: 90, units: bernoulli}, {type: classifier}], "
      "pretrain: {epochs: 3}, finetune: {epochs: 3}}",
      data);
  const Tensor features = model.transform(data), probabilities = model.predict(data).probabilities;
  const std::vector<double> energies = free_energy(model, data);
  for (const Index row : {0, 241, 599}) {
    const Data one = data.select({row});
    const auto slice = [&](const Tensor& all) {
      return tensor_of(all.columns, {all.row(row).begin(), all.row(row).end()});
    };
    CHECK(largest_difference(model.transform(one), slice(features)) < 1e-5);
    CHECK(largest_difference(model.predict(one).probabilities, slice(probabilities)) < 1e-5);
    CHECK(free_energy(model, one)[0] == doctest::Approx(energies[row]).epsilon(1e-6));
  }
}

TEST_CASE("dropout stays out of prediction") {
  const Data data = clusters(60, 5, 3, 1);
  const Model model =
      trained(least_classifier, data, {"finetune={epochs: 20, dropout: 0.5, input_dropout: 0.5}"});
  const Tensor probabilities = model.predict(data).probabilities;
  CHECK(probabilities == model.predict(data).probabilities);
  const Vector recomputed =
      reference_outputs(model.graph(), widened(model.tensors(Stage::finetuned)),
                        encoded_inputs(model, data), 7)
          .back();
  for (Index c = 0; c < 3; ++c) CHECK(std::abs(probabilities(7, c) - recomputed[c]) < 1e-6);
}

TEST_CASE("a run that learned nothing says so, and one that learned does not") {
  const Data good = clusters(200, 6, 2, 0.5);
  Transcript real, shuffled, stuck;
  trained(least_classifier, good, {}, real);
  CHECK(real.warnings == "");
  trained(least_classifier, {good.table, Table(Dice(1).bits(200, 1))}, {}, shuffled);
  check_mentions(shuffled.warnings, {"no better", "baseline"});
  trained(one_rbm, good, {"pretrain={hidden_bias: -50, epochs: 2}"}, stuck);
  check_mentions(stuck.warnings, {"reconstructs", "baseline"});
  check_mentions(stuck.warnings, {"8 of the 8 units", "'rbm1'", "stuck"});
}

}  // namespace dbn::test
