#include <dbn/graph/net.hpp>
#include <dbn/train/epoch_loop.hpp>

#include "support/models.hpp"

namespace dbn::test {
namespace {

class VisitCounter : public Learner {
 public:
  double learn(std::span<const Index> rows, const Update& /*update*/) override {
    for (const Index row : rows) ++visits_(0, row);
    return 0;
  }
  Tensors save(Saving /*saving*/) const override { return {{"visits", visits_}}; }

 private:
  Tensor visits_{1, 5};
};

TEST_CASE("epochs visit each row in proportion to its weight") {
  const std::vector<float> weights{0.1F, 2, 0.7F, 5, 1e-9F};
  const Plan plan{.learning = {.epochs = 2000, .batch = 2}, .row_weights = weights};
  Checkpoint none;
  const auto make = [](const Tensors&) -> std::unique_ptr<Learner> {
    return std::make_unique<VisitCounter>();
  };
  const Tensor visits = run_epochs(plan, std::vector<Index>{0, 1, 2, 3, 4}, {}, make, RandomKey(1),
                                   {Observer::silent(), none})["visits"];
  for (Index row = 0; row < 5; ++row) {
    CHECK(std::abs(visits(0, row) / 2000 - 5 * weights[row] / 7.8) < 0.04);
  }
}

TEST_CASE("a classifier learns the weighted class shares of rows that look alike") {
  Data data = data_of(Dice(1).bits(400, 2), Dice(2).bits(400, 1));
  double ones = 0, total = 0;
  for (Index row = 0; row < 400; ++row) {
    data.weights.push_back(data.labels->number(row, 0) == 1 ? 4 : 1);
    total += data.weights.back();
    ones += data.weights.back() * data.labels->number(row, 0);
  }
  const Model model = trained("layers: [{type: rbm, size: 4}, {type: classifier}]", data,
                              {"pretrain.epochs=2", "finetune.epochs=100"});
  const Tensor probabilities = model.predict(data).probabilities;
  double mean = 0;
  for (Index row = 0; row < 400; ++row) mean += probabilities(row, 1) / 400;
  CHECK(std::abs(mean - ones / total) < 0.02);
}

TEST_CASE("a row of weight 0 is as good as absent, and bad weights are refused") {
  Data data = clusters(60, 5, 2, 1);
  const std::string net =
      "{layers: [{type: rbm, size: 4}, {type: classifier}], pretrain: {epochs: 2}, "
      "finetune: {epochs: 2}}";
  data.weights.assign(60, 3);
  std::fill_n(data.weights.begin(), 10, 0.0F);
  Data rest = data.select(row_range(10, 50));
  rest.weights.clear();
  CHECK(same_weights(trained(net, data), trained(net, rest)));

  data.weights[20] = -1;
  CHECK_THROWS_WITH(trained(net, data), "a weight must be finite and 0 or more, but row 21 has -1");
  data.weights.assign(60, 0);
  CHECK_THROWS_AS(trained(net, data), InputError);
  data.weights.assign(59, 1);
  CHECK_THROWS_AS(trained(net, data), InputError);
}

}  // namespace
}  // namespace dbn::test
