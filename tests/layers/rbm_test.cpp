#include <dbn/layers/rbm/learning/contrastive.hpp>
#include <dbn/layers/rbm/stack.hpp>

#include "enumeration.hpp"

namespace dbn::test {
namespace {

const std::vector<std::string> hidden_kinds{"size: 3, units: bernoulli", "size: 3, units: spin",
                                            "size: 4, units: softmax, group_size: 2"};

// The mean of the gradients that a learner follows while its tensors all but stand still.
Model one_mean_step(const Model& model, const Data& data, PretrainSettings settings,
                    Index updates) {
  const Graph& graph = model.graph();
  const EncodedRows rows(graph.schema(), {&data, 1}, Observer::silent());
  const Tensors& start = model.tensors(Stage::pretrained);
  Checkpoint none;
  const Monitor monitor{Observer::silent(), none};
  const Pretraining task{graph,          graph.find("h"), start,  rows,
                         Precision::f32, RandomKey(1),    monitor};
  Feed feed(graph, task.vertex, start, rows, Precision::f32, 0);
  settings.learning.optimizer = Optimizer::sgd;
  Contrastive learner(task, settings, feed, start);
  constexpr float path = 0.01F;
  for (Index u = 0; u < updates; ++u) {
    const Step step{.rate = path / updates, .gradient_scale = 1.0F / rows.rows()};
    learner.learn(row_range(0, rows.rows()), {step, task.key / u, false});
  }
  Tensors moved = learner.save(Saving::model);
  for (auto& [name, tensor] : moved) {
    for (std::size_t i = 0; i < tensor.values.size(); ++i) {
      tensor.values[i] = (tensor.values[i] - start.at(name).values[i]) / path;
    }
  }
  return with_tensors(model, moved);
}

double distance_to_exact_gradient(const Model& model, const Data& data, const Model& estimate) {
  Enumerated exact(model);
  const Enumerated found(estimate);
  std::vector<Vector> rows = visible_rows(model, data);
  double largest = 0;
  for (const auto member :
       {&Enumerated::weights, &Enumerated::visible_bias, &Enumerated::hidden_bias}) {
    for (std::size_t i = 0; i < (exact.*member).size(); ++i) {
      const double before = exact.log_likelihood(rows);
      (exact.*member)[i] += 1e-6;
      const double slope = (exact.log_likelihood(rows) - before) / 1e-6;
      largest = std::max(largest, std::abs(slope - (found.*member)[i]));
    }
  }
  return largest;
}

}  // namespace

TEST_CASE("conditionals and free energy equal enumeration") {
  const Data data = tiny_table(40);
  for (const std::string& hidden : hidden_kinds) {
    INFO(hidden);
    const Model model = scrambled(train(tiny_rbm(hidden), data), 1, 1);
    const Enumerated exact(model);
    const Tensor means = model.transform(data);
    const std::vector<double> energies = free_energy(model, data);
    const std::vector<Vector> rows = visible_rows(model, data);
    for (Index r = 0; r < data.rows(); ++r) {
      CHECK(std::abs(energies[r] + std::log(exact.weight(rows[r]))) < 1e-5);
      const Vector mean = exact.hidden_mean(rows[r]);
      for (Index c = 0; c < means.columns; ++c) CHECK(std::abs(means(r, c) - mean[c]) < 1e-6);
    }

    const Stack stack(model.graph(), model.tensors(Stage::pretrained));
    for (const Vector& h : exact.hidden_states) {
      Vector found;
      const Tensor state = tensor_of(std::ssize(h), {h.begin(), h.end()});
      for (const auto& [vertex, mean] : stack.reconstruct({{model.graph().find("h"), state}})) {
        found.insert(found.end(), mean.values.begin(), mean.values.end());
      }
      const Vector mean = exact.visible_mean(h);
      REQUIRE(found.size() == mean.size());
      for (std::size_t i = 0; i < mean.size(); ++i) CHECK(std::abs(found[i] - mean[i]) < 1e-6);
    }
  }
}

TEST_CASE("a Gaussian RBM's free energy equals the sum over its hidden states") {
  const Data data = data_of(Dice(2).normals(10, 2));
  const Model model = scrambled(trained("layers: [{type: input, units: gaussian, scale: none}, "
                                        "{type: rbm, name: h, size: 1, units: bernoulli}]",
                                        data, {"pretrain.epochs=0"}),
                                1, 2);
  Parameters p = widened(model.tensors(Stage::pretrained));
  const std::vector<double> energies = free_energy(model, data);
  for (Index r = 0; r < data.rows(); ++r) {
    double own = 0, field = p["h/bias"][0];
    for (Index c = 0; c < 2; ++c) {
      const double v = data.table.number(r, c);
      own += v * v / 2 / std::exp(p["h/visible/input/log_variance"][c]) -
             p["h/visible/input/bias"][c] * v;
      field += v * p["h/weights/input"][c];
    }
    CHECK(std::abs(energies[r] + std::log(std::exp(-own) + std::exp(field - own))) < 1e-5);
  }
}

TEST_CASE("the gradient of long or persistent chains approaches the exact one") {
  const Data data = tiny_table(101);
  for (const std::string& hidden : hidden_kinds) {
    INFO(hidden);
    const Model model = scrambled(train(tiny_rbm(hidden), data), 1, 3);
    const auto distance = [&](const PretrainSettings& settings, Index updates) {
      return distance_to_exact_gradient(model, data, one_mean_step(model, data, settings, updates));
    };
    // 30,000 samples of a term with deviation 1 at most: a standard error of 0.006.
    const double long_chains = distance({.steps = 40}, 300);
    CHECK(long_chains < 0.02);
    CHECK(distance({.steps = 1}, 300) > 2 * long_chains);
    CHECK(distance({.algorithm = PretrainSettings::Algorithm::pcd, .steps = 5}, 600) < 0.03);
  }
}

TEST_CASE("training comes close to the best likelihood that any model can have") {
  const Data data = tiny_table(200);
  for (const char* algorithm : {"cd", "pcd"}) {
    const Model model =
        train(tiny_rbm("size: 6").with({"pretrain.epochs=600", "pretrain.steps=3",
                                        fmt::format("pretrain.algorithm={}", algorithm)}),
              data);
    const std::vector<Vector> rows = visible_rows(model, data);
    double best = 0;
    for (const Vector& row : rows)
      best += std::log(1.0 * std::ranges::count(rows, row) / rows.size());
    CHECK(Enumerated(model).log_likelihood(rows) > best / rows.size() - 0.08);
  }
}

TEST_CASE("Gaussian units learn the variance within clusters") {
  Dice dice(4);
  Tensor values = dice.normals(400, 6, 0.5);
  for (Index i = 0; i < std::ssize(values.values); ++i) values.values[i] += i / 6 % 2 == 0 ? 1 : -1;
  const Model model = trained(
      "layers: [{type: input, units: gaussian, scale: none}, "
      "{type: rbm, name: h, size: 1, units: bernoulli}]",
      data_of(values), {"pretrain.epochs=500"});
  for (const float log_variance :
       model.tensors(Stage::pretrained).at("h/visible/input/log_variance").values) {
    CHECK(std::abs(std::exp(log_variance / 2) - 0.5) < 0.07);
  }
}

TEST_CASE("a sparsity target sets the mean activity") {
  const Data data = data_of(Dice(6).bits(300, 30));
  for (const double target : {0.05, 0.3}) {
    const Model model = trained(
        "{layers: [{type: rbm, size: 20}], pretrain: {epochs: 150, "
        "hidden_bias: 0, sparsity_cost: 1}}",
        data, {fmt::format("pretrain.sparsity_target={}", target)});
    const std::vector<float> means = model.transform(data).values;
    CHECK(std::abs(std::accumulate(means.begin(), means.end(), 0.0) / means.size() - target) <
          0.02);
  }
}

TEST_CASE("visible biases start at the data's log odds") {
  const Data data = data_of(tensor_of(2, {1, 1, 0, 1, 0, 1, 0, 0}));
  const Model model = trained("{layers: [{type: rbm, size: 2}], pretrain: {epochs: 0}}", data);
  const float odds = std::log(3.0F);
  CHECK(largest_difference(model.tensors(Stage::pretrained).at("rbm1/visible/input/bias"),
                           tensor_of(2, {-odds, odds})) < 1e-5);
}

TEST_CASE("sparse rows train as their dense form does, and so does a stack without its cache") {
  const Tensor values = Dice(7).bits(51, 150, 0.1), labels = Dice(8).bits(51, 1);
  for (const char* units : {"bernoulli", "replicated-softmax"}) {
    const std::string yaml = fmt::format(R"(
precision: f32
layers: [{{type: input, units: {}, scale: none}}, {{type: rbm, size: 70}}, {{type: rbm, size: 9}},
         {{type: classifier}}]
pretrain: {{epochs: 1, batch: 17, optimizer: sgd}}
finetune: {{epochs: 2, batch: 17, optimizer: sgd, input_dropout: 0}})",
                                         units);
    const Model dense = trained(yaml, data_of(values, labels));
    const Model sparse = trained(yaml, {Table(sparse_of(values)), Table(labels)}, {"cache_mb=0"});
    REQUIRE(sparse.graph().sparse(0));
    for (const Stage stage : {Stage::pretrained, Stage::finetuned}) {
      for (const auto& [name, tensor] : dense.tensors(stage)) {
        CHECK_MESSAGE(largest_difference(tensor, sparse.tensors(stage).at(name)) < 1e-4, name);
      }
    }
  }
}

}  // namespace dbn::test
