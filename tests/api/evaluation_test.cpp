#include "support/models.hpp"

namespace dbn::test {
namespace {

// A head on the one input column, with the given weights and no bias.
Model linear_model(const char* head, const Data& data, const std::vector<float>& weights) {
  const Model shape =
      trained(fmt::format("{{layers: [{{type: input, scale: none, units: gaussian}}, "
                          "{{name: out, type: {}}}], finetune: {{epochs: 0}}}}",
                          head),
              data);
  const Index width = std::ssize(weights);
  return {shape.graph(),
          {{"finetuned/out/weights/input", tensor_of(width, weights)},
           {"finetuned/out/bias", Tensor(1, width)}}};
}

}  // namespace

TEST_CASE("class scores equal a count by hand, unseen classes included") {
  const Model model = linear_model(
      "classifier", data_of(tensor_of(1, {-1, 1, 2}), tensor_of(1, {0, 1, 1})), {0, 1});
  const Evaluation result = evaluate(
      model, data_of(tensor_of(1, {-1, 1, 1, 1, -1, 1, 1}), tensor_of(1, {0, 0, 0, 1, 1, 5, NAN})));
  CHECK(result.rows == 6);
  CHECK(result.accuracy->value == doctest::Approx(2.0 / 6));
  CHECK(result.accuracy->baseline == doctest::Approx(2.0 / 6));  // training's commonest class is 1
  CHECK(result.confusion == std::vector<std::vector<Index>>{{1, 2}, {1, 1}, {0, 1}});
  CHECK(*result.classes[0].precision == 0.5);
  CHECK(*result.classes[0].recall == doctest::Approx(1.0 / 3));
  CHECK(*result.classes[1].precision == 0.25);
  CHECK_FALSE(result.classes[2].precision);
  const double right = std::log1p(std::exp(-1)), wrong = std::log1p(std::exp(1));
  CHECK(result.log_loss->value == doctest::Approx((2 * right + 3 * wrong) / 5));
}

TEST_CASE("RMSE and R2 are in the target's own units") {
  const Data training = data_of(tensor_of(1, {-1, 1}), tensor_of(1, {90, 110}));
  const Model model = linear_model("regressor", training, {1});
  const Data test = data_of(tensor_of(1, {0, 1, 2}), tensor_of(1, {103, 110, 117}));
  const std::vector<double> predicted = model.predict(test).values[0];
  const double errors = std::pow(predicted[0] - 103, 2) + std::pow(predicted[1] - 110, 2) +
                        std::pow(predicted[2] - 117, 2);
  const Evaluation result = evaluate(model, test);
  CHECK(predicted[0] == 100);
  CHECK(result.rmse->value == doctest::Approx(std::sqrt(errors / 3)));
  CHECK(result.rmse->baseline == doctest::Approx(std::sqrt((9 + 100 + 289) / 3.0)));
  CHECK(result.r2->value == doctest::Approx(1 - errors / 98));
}

TEST_CASE("the reconstruction error is summed over a row, beside that of the mean row") {
  const Data data = data_of(tensor_of(2, {1, 1, 0, 1, 0, 0, 0, 0}));
  const Model untrained = trained("{layers: [{type: rbm, size: 3}], pretrain: {epochs: 0}}", data);
  const Score score = *evaluate(scrambled(untrained, 0, 1), data).reconstruction_error;
  CHECK(score.value == doctest::Approx(2 * 0.25));
  CHECK(score.baseline == doctest::Approx(0.25 * 0.75 + 0.5 * 0.5));
}

}  // namespace dbn::test
