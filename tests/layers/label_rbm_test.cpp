#include "enumeration.hpp"

namespace dbn::test {
namespace {

const char* const label_rbm = R"(
precision: f32
data: {target: x4}
layers: [{name: x, type: input}, {name: y, type: target}, {name: h, type: rbm, from: [x, y], size: 3}]
pretrain: {epochs: 0}
)";

// Each row's flags and its class, as a visible state.
std::vector<Vector> labelled_rows(const Data& data) {
  std::vector<Vector> rows;
  for (Index r = 0; r < data.rows(); ++r) {
    Vector& row = rows.emplace_back(6);
    data.table.numbers(r, 0, std::span(row).first(3));
    row[3 + std::lround(data.table.number(r, 3))] = 1;
  }
  return rows;
}

double marginal(const Enumerated& exact, Vector row) {
  double total = 0;
  for (int label = 0; label < 3; ++label) {
    for (int c = 0; c < 3; ++c) row[3 + c] = c == label ? 1 : 0;
    total += exact.weight(row);
  }
  return total;
}

double conditional_log_likelihood(const Enumerated& exact, const std::vector<Vector>& rows) {
  double sum = 0;
  for (const Vector& row : rows) sum += std::log(exact.weight(row) / marginal(exact, row));
  return sum / rows.size();
}

}  // namespace

TEST_CASE("a label RBM's probabilities and likelihood equal enumeration") {
  const Data data = tiny_table(50);
  const Model model = scrambled(trained(label_rbm, data), 1, 1);
  const Enumerated exact(model);
  const std::vector<Vector> rows = labelled_rows(data);
  CHECK(std::abs(evaluate(model, data).log_loss->value + conditional_log_likelihood(exact, rows)) <
        1e-5);
  double sum = 0;
  for (const Vector& row : rows) sum += std::log(marginal(exact, row) / exact.partition());
  CHECK(std::abs(likelihood(model, data).log_likelihood - sum / 50) < 1e-5);
  CHECK(std::abs(likelihood(model, data, {.temperatures = 200, .anneal = true}).log_likelihood -
                 sum / 50) < 0.03);
}

TEST_CASE("each objective follows its exact gradient") {
  const Data data = tiny_table(101);
  const Model model = scrambled(trained(label_rbm, data), 1, 2);
  const std::vector<Vector> rows = labelled_rows(data);
  using Objective = PretrainSettings::Objective;
  const auto distance = [&](Objective objective, double discriminative, double generative,
                            Index updates) {
    const Model step = one_mean_step(
        model, data, {.steps = 30, .objective = objective, .generative_weight = 0.5}, updates);
    return distance_to_gradient(model, step, [&](const Enumerated& exact) {
      return discriminative * conditional_log_likelihood(exact, rows) +
             generative * exact.log_likelihood(rows);
    });
  };
  CHECK(distance(Objective::discriminative, 1, 0, 1) < 1e-4);
  CHECK(distance(Objective::generative, 0, 1, 300) < 0.02);
  CHECK(distance(Objective::hybrid, 1, 0.5, 300) < 0.012);
}

TEST_CASE("nothing but pretraining sees the target: true, shuffled or absent") {
  const Data data = tiny_table(80);
  Tensor wrong(80, 4), absent(80, 3);
  for (Index i = 0; i < 320; ++i) {
    wrong.values[i] = i % 4 < 3 ? data.table.number(i / 4, i % 4) : (i / 4) % 3;
    if (i % 4 < 3) absent(i / 4, i % 4) = wrong.values[i];
  }
  const Model rbm = trained(label_rbm, data, {"pretrain.epochs=50"});
  for (const Model& model : {rbm, finetune(rbm, data, {"head=classifier", "finetune.epochs=3"})}) {
    for (const Data& other : {data_of(wrong), data_of(absent)}) {
      CHECK(model.predict(other).probabilities == model.predict(data).probabilities);
      CHECK(model.transform(other) == model.transform(data));
      CHECK(score(model, other).values == score(model, data).values);
    }
  }
}

TEST_CASE("a label RBM learns from unlabelled rows, and samples a chosen class") {
  Dice dice(3);
  const Tensor patterns = dice.bits(3, 30);
  Tensor rows(300, 30), labels(300, 1), few(300, 1, NAN);
  for (Index r = 0; r < 300; ++r) {
    for (Index c = 0; c < 30; ++c)
      rows(r, c) = dice.uniform() < 0.1 ? 1 - patterns(r % 3, c) : patterns(r % 3, c);
    labels(r, 0) = r % 3;
    if (r < 9) few(r, 0) = r % 3;
  }
  const Description net =
      Description::parse(label_rbm).with({"data={}", "layers.h.size=12", "pretrain={}"});
  CHECK(evaluate(train(net, data_of(rows, few)), data_of(rows, labels)).accuracy->value > 0.98);
  const Model model =
      train(net.with({"pretrain={objective: generative, steps: 10}"}), data_of(rows, labels));
  const Columns drawn = sample(model, {.rows = 200, .steps = 300, .given = {{"label", "1"}}});
  CHECK(std::ranges::count(std::get<1>(drawn.values.back()), "1") == 200);
  double matches = 0;
  for (Index c = 0; c < 30; ++c)
    matches += std::ranges::count(std::get<0>(drawn.values[c]), patterns(1, c));
  CHECK(matches / 6000 > 0.8);
}

}  // namespace dbn::test
