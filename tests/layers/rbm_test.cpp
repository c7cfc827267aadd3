#include <dbn/layers/rbm/stack.hpp>

#include "enumeration.hpp"

namespace dbn::test {
namespace {

const std::vector<std::string> hidden_kinds{"size: 3, units: bernoulli", "size: 3, units: spin",
                                            "size: 4, units: softmax, group_size: 2"};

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
    const std::vector<Vector> rows = visible_rows(model, data);
    const auto distance = [&](const PretrainSettings& settings, Index updates) {
      return distance_to_gradient(
          model, one_mean_step(model, data, settings, updates),
          [&](const Enumerated& exact) { return exact.log_likelihood(rows); });
    };
    // 30,000 samples of a term with deviation 1 at most: a standard error of 0.006.
    const double long_chains = distance({.steps = 40}, 300);
    CHECK(long_chains < 0.02);
    CHECK(distance({.steps = 1}, 300) > 2 * long_chains);
    CHECK(distance({.algorithm = PretrainSettings::Algorithm::pcd, .steps = 5}, 600) < 0.03);
  }
}

TEST_CASE("parallel tempering finds the weights of modes that plain chains never leave") {
  const Model shape = train(tiny_rbm(), tiny_table(40));
  Tensors tensors = scrambled(shape, 0.3, 4).tensors(Stage::pretrained);
  tensors["h/weights/flags"] = Tensor(3, 3, 8);
  tensors["h/bias"] = Tensor(1, 3, -21);
  tensors["h/visible/flags/bias"] = Tensor(1, 3, -3);
  const Enumerated exact(with_tensors(shape, tensors));
  double expected = 0;
  for (const Vector& v : exact.visible_states)
    expected += exact.weight(v) * exact.hidden_mean(v)[0] / exact.partition();
  REQUIRE(std::abs(expected - 0.5) < 0.4);

  const Rbm rbm(shape.graph(), shape.graph().find("h"), tensors, Precision::f32);
  Ladder ladder(rbm, 10);
  Tensor chains(640, 3, 1);  // all in the mode that is on
  double found = 0;
  for (Index step = 0; step < 6000; ++step) {
    ladder.step(chains, {}, step, RandomKey(1) / step);
    for (Index r = 0; r < 64 && step >= 3000; ++r) found += chains(r, 0) / 64 / 3000;
  }
  CHECK(std::abs(found - expected) < 0.04);
}

TEST_CASE("the centred gradient is the plain one, transformed as its formula says") {
  const Data data = tiny_table(75);
  const Model model = scrambled(train(tiny_rbm(), data), 1, 5);
  const Enumerated exact(model), plain(one_mean_step(model, data, {}, 1));
  const Enumerated centred(one_mean_step(model, data, {.centering = true}, 1));
  Vector mu(6), lambda(3), a = plain.visible_bias, b = plain.hidden_bias;
  for (const Vector& v : visible_rows(model, data)) {
    for (std::size_t i = 0; i < 6; ++i) mu[i] += v[i] / 75;
    for (std::size_t j = 0; j < 3; ++j) lambda[j] += exact.hidden_mean(v)[j] / 75;
  }
  for (std::size_t at = 0; at < 18; ++at) {
    const std::size_t i = at / 3, j = at % 3;
    const double g =
        plain.weights[at] - mu[i] * plain.hidden_bias[j] - plain.visible_bias[i] * lambda[j];
    CHECK(std::abs(centred.weights[at] - g) < 1e-4);
    a[i] -= g * lambda[j];
    b[j] -= g * mu[i];
  }
  for (std::size_t i = 0; i < 6; ++i) CHECK(std::abs(centred.visible_bias[i] - a[i]) < 1e-4);
  for (std::size_t j = 0; j < 3; ++j) CHECK(std::abs(centred.hidden_bias[j] - b[j]) < 1e-4);
}

TEST_CASE("training comes close to the best likelihood that any model can have") {
  const Data data = tiny_table(200);
  for (const char* algorithm : {"cd", "pcd", "tempering"}) {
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
