#include <dbn/finetune/backprop.hpp>

#include "support/reference_net.hpp"

namespace dbn::test {
namespace {

// A model whose every tensor is random, head included.
Model random_net(std::string_view yaml, const Data& data) {
  const Model shape = trained(yaml, data,
                              {"pretrain.epochs=0", "finetune.epochs=0", "precision=f32",
                               "finetune.optimizer=sgd", "finetune.input_dropout=0"});
  Dice dice(1);
  Tensors tensors;
  for (const auto& [name, tensor] : shape.tensors(Stage::finetuned)) {
    tensors["finetuned/" + name] =
        dice.normals(tensor.rows, tensor.columns, 0.5 / std::sqrt(tensor.rows));
  }
  return {shape.graph(), tensors};
}

// One step of plain SGD at rate 1 moves each tensor by minus its gradient.
Tensors gradient_of(const Model& model, const Data& data, double* loss = nullptr,
                    const Tensors* at = nullptr) {
  const Tensors& start = at != nullptr ? *at : model.tensors(Stage::finetuned);
  const EncodedRows rows(model.graph().schema(), {&data, 1}, Observer::silent());
  const EncodedTargets targets = model.graph().head() ? encode_targets(model.graph().schema(), data)
                                                      : EncodedTargets{row_range(0, data.rows())};
  Backprop learner(model.graph(), start, Precision::f32, {rows, targets, targets.labelled}, {});
  const Step step{.rate = 1, .gradient_scale = 1.0F / data.rows()};
  const double sum = learner.learn(targets.labelled, {step, RandomKey(1), true});
  if (loss != nullptr) *loss = sum / data.rows();
  Tensors gradient = learner.save(Saving::model);
  for (auto& [name, tensor] : gradient) {
    std::ranges::transform(start.at(name).values, tensor.values, tensor.values.begin(),
                           std::minus());
  }
  return gradient;
}

template <class Loss>
void check_slopes(const Tensors& gradient, Parameters& parameters, Loss reference_loss) {
  const double base = reference_loss();
  Dice dice(2);
  for (const auto& [name, tensor] : gradient) {
    CHECK_MESSAGE(std::ranges::max(tensor.values) != 0, name);
    const Index last = std::ssize(tensor.values) - 1;
    for (const Index i : {Index{0}, last, dice.between(0, last), dice.between(0, last)}) {
      parameters[name][i] += 1e-7;
      const double slope = (reference_loss() - base) / 1e-7;
      parameters[name][i] -= 1e-7;
      CHECK_MESSAGE(std::abs(tensor.values[i] - slope) < 3e-6 + 1e-4 * std::abs(slope), name, " ",
                    i);
    }
  }
}

void check_gradient(std::string_view yaml, const Data& data,
                    const Vector& class_weights = {1, 1, 1}) {
  INFO(yaml);
  const Model model = random_net(yaml, data);
  const Graph& graph = model.graph();
  const auto inputs = encoded_inputs(model, data);
  const EncodedTargets targets = encode_targets(graph.schema(), data);
  const double smoothing = graph.description().settings().finetune.label_smoothing;
  Parameters parameters = widened(model.tensors(Stage::finetuned));
  const auto reference_loss = [&] {
    double sum = 0;
    for (Index r = 0; r < data.rows(); ++r) {
      const Vector out = reference_outputs(graph, parameters, inputs, r)[*graph.head()];
      for (Index c = 0; c < std::ssize(out); ++c) {
        if (!targets.classes.empty()) {
          const double wanted =
              smoothing / out.size() + (c == targets.classes[r] ? 1 - smoothing : 0);
          sum -= class_weights[targets.classes[r]] * wanted * std::log(out[c]);
        } else if (!std::isnan(targets.values(r, c))) {
          sum += std::pow(out[c] - targets.values(r, c), 2) / 2;
        }
      }
    }
    return sum / data.rows();
  };

  double loss = 0;
  const Tensors gradient = gradient_of(model, data, &loss);
  CHECK(loss == doctest::Approx(reference_loss()).epsilon(1e-5));
  check_slopes(gradient, parameters, reference_loss);
}

const char* const branched_net = R"(
layers:
  - {name: a, type: input, columns: [x1, x2]}
  - {name: b, type: input}
  - {name: left, type: rbm, from: a, size: 67, units: bernoulli}
  - {name: right, type: rbm, from: [a, b], size: 5, units: gaussian}
  - {name: joint, type: rbm, from: [left, right, b], size: 9, units: relu}
  - {name: out, type: classifier, from: [joint, left, a]}
)";

}  // namespace

TEST_CASE("backprop equals finite differences of an f64 reference, for each hidden unit type") {
  for (const char* units : {"bernoulli", "gaussian", "relu", "softmax, group_size: 5", "spin",
                            "{type: binomial, trials: 3}", "truncated-relu"}) {
    check_gradient(fmt::format("layers: [{{type: rbm, size: 70, units: {0}}}, "
                               "{{type: rbm, size: 10, units: {0}}}, {{type: classifier}}]\n"
                               "finetune: {{dropout: 0}}",
                               units),
                   clusters(9, 5, 3, 1));
  }
}

TEST_CASE("backprop is right for counts, dense or sparse, which scale the bias") {
  Dice dice(3);
  Tensor counts(9, 7);
  for (float& count : counts.values) count = dice.between(0, 1) * dice.between(0, 2);
  const char* yaml =
      "layers: [{type: input, units: replicated-softmax}, {type: rbm, size: 6, "
      "units: bernoulli}, {type: classifier}]\nfinetune: {dropout: 0}";
  const Table labels = *clusters(9, 1, 3, 1).labels;
  check_gradient(yaml, {Table(counts), labels});
  check_gradient(yaml, {Table(sparse_of(counts)), labels});
}

TEST_CASE("backprop is right through a branched graph, with smoothing and class weights") {
  check_gradient(std::string(branched_net) +
                     "finetune: {dropout: 0, label_smoothing: 0.2, class_weights: {0: 4}}",
                 clusters(75, 5, 3, 1), {2, 0.5, 0.5});
}

TEST_CASE("backprop is right for several regression targets, some of them missing") {
  Dice dice(4);
  Tensor targets = dice.normals(7, 70);
  targets(2, 1) = targets(3, 66) = NAN;
  check_gradient(
      "{layers: [{type: rbm, size: 4, units: bernoulli}, {type: regressor}], finetune: {dropout: "
      "0}}",
      data_of(dice.normals(7, 3), targets));
}

TEST_CASE("with dropout, the gradient is that of the loss under the same masks") {
  const Data data = clusters(30, 5, 3, 1);
  const Model model = random_net(
      "{layers: [{type: rbm, size: 70, units: spin}, {type: rbm, size: 9, "
      "units: bernoulli}, {type: classifier}], finetune: {dropout: 0.4}}",
      data);
  for (const auto& [name, slope] : gradient_of(model, data)) {
    const double length =
        std::inner_product(slope.values.begin(), slope.values.end(), slope.values.begin(), 0.0);
    std::array<double, 2> losses{};
    for (const int side : {0, 1}) {
      Tensors moved = model.tensors(Stage::finetuned);
      const double step = (side == 0 ? -0.02 : 0.02) / std::sqrt(length);
      for (std::size_t i = 0; i < slope.values.size(); ++i)
        moved[name].values[i] += step * slope.values[i];
      gradient_of(model, data, &losses.at(side), &moved);
    }
    CHECK_MESSAGE(std::abs((losses[1] - losses[0]) / 0.04 / std::sqrt(length) - 1) < 0.01, name);
  }
}

TEST_CASE("the unfolded net gives the RBMs' means, and fine-tuning leaves the RBMs as they were") {
  const Data data = clusters(60, 5, 3, 1);
  const Description description =
      Description::parse(branched_net)
          .with({"pretrain.epochs=10", "finetune.epochs=5", "finetune.freeze=right"});
  const Model rbms = pretrain(description, data), tuned = finetune(rbms, data);
  CHECK(tuned.tensors(Stage::pretrained) == rbms.tensors(Stage::pretrained));
  CHECK(same_weights(tuned, train(description, data)));

  const auto inputs = encoded_inputs(rbms, data);
  const Parameters parameters = widened(rbms.tensors(Stage::pretrained));
  const Model unfolded = finetune(rbms, data, {"finetune.epochs=0"});
  for (const Index vertex : rbms.graph().hidden()) {
    const std::string& name = rbms.graph()[vertex].name;
    const Tensor found = unfolded.transform(data, {.layer = name});
    for (const Index row : {0, 59}) {
      const Vector mean = reference_outputs(rbms.graph(), parameters, inputs, row)[vertex];
      for (Index c = 0; c < found.columns; ++c) CHECK(std::abs(found(row, c) - mean[c]) < 1e-5);
    }
    CHECK(tuned.transform(data, {.layer = name, .stage = Stage::pretrained}) == found);
    CHECK((tuned.transform(data, {.layer = name}) == found) == (name == "right"));
  }
}

TEST_CASE("an autoencoder follows half the squared error of the cells that are known") {
  Tensor values = Dice(3).normals(37, 72);
  for (Index r = 0; r < values.rows; ++r) {
    for (Index c = 2; c < values.columns; ++c) values(r, c) = values(r, c) > 0 ? 1 : 0;
  }
  values(5, 1) = values(36, 71) = NAN;
  const Data data = data_of(values);
  const Model model = random_net(R"(
layers:
  - {name: a, type: input, columns: [x1, x2]}
  - {name: b, type: input}
  - {name: left, type: rbm, from: [a, b], size: 7}
  - {name: right, type: rbm, from: b, size: 5, units: relu}
  - {name: code, type: rbm, from: [left, right], size: 3, units: gaussian}
finetune: {method: autoencoder})",
                                 data);
  const Graph& graph = model.graph();
  const auto inputs = encoded_inputs(model, data);
  Parameters parameters = widened(model.tensors(Stage::finetuned));
  const auto reference_loss = [&] {
    double sum = 0;
    for (Index r = 0; r < data.rows(); ++r) {
      const std::vector<Vector> outputs = reference_outputs(graph, parameters, inputs, r);
      for (Index c = 0; c < values.columns; ++c) {
        const std::string input = c < 2 ? "a" : "b";
        const Index unit = c < 2 ? c : c - 2;
        if (std::isnan(values(r, c))) continue;
        sum += std::pow(
            outputs[graph.find(input + ".decoded")][unit] - outputs[graph.find(input)][unit], 2);
      }
    }
    return sum / data.rows() / 2;
  };
  double loss = 0;
  const Tensors gradient = gradient_of(model, data, &loss);
  CHECK(loss == doctest::Approx(2 * reference_loss()).epsilon(1e-5));
  check_slopes(gradient, parameters, reference_loss);
}

}  // namespace dbn::test
