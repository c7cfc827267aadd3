#include <dbn/layers/boltzmann/machine_learner.hpp>
#include <dbn/layers/deep/wake_sleep.hpp>

#include "joint_states.hpp"

namespace dbn::test {
namespace {

Data tiny_bits() { return data_of(Dice(1).bits(200, 3, 0.3)); }

Model tiny_stack(Stage stage, const char* more_layers, double spread, unsigned seed) {
  return scrambled(trained(fmt::format(R"(
precision: f32
layers: [{{name: v, type: input}}, {{name: a, type: rbm, size: 3}}, {{name: b, type: rbm, size: 2}}{}]
pretrain: {{epochs: 0}}
finetune: {{method: {}, epochs: 0, steps: 20}})",
                                       more_layers, stage_name(stage)),
                           tiny_bits()),
                   spread, seed, stage);
}

// The belief net v <- a <-> b, with untied weights below.
class BeliefNet : public JointStates {
 public:
  explicit BeliefNet(const Model& model) : JointStates(model, Stage::up_down) {}

  double top_weight(const Joint& s) const {
    return std::exp(linear("b/bias", s.at("b")) + linear("b/visible/a/bias", s.at("a")) +
                    bilinear("b/weights/a", s.at("a"), s.at("b")));
  }
  double down(const Joint& s) const {
    return logistic("a/visible/v/", "weights", s.at("a"), s.at("v"));
  }
  double up(const Joint& s) const { return logistic("a/", "weights/v", s.at("v"), s.at("a")); }
  double weight(const Joint& s) const { return top_weight(s) * down(s); }

 private:
  double logistic(const std::string& prefix, const char* weights, const Vector& from,
                  const Vector& to) const {
    double p = 1;
    for (std::size_t unit = 0; unit < to.size(); ++unit) {
      Vector pick(to.size());
      pick[unit] = 1;
      const double field = linear(prefix + "bias", pick) + bilinear(prefix + weights, from, pick);
      p /= 1 + std::exp(to[unit] == 1 ? -field : field);
    }
    return p;
  }
};

}  // namespace

TEST_CASE("a DBM's Z, samples and bound agree with enumeration") {
  const Data data = tiny_bits();
  // The last is no chain, so two of the layers that are not summed out are coupled.
  for (const char* more : {"", ", {name: c, type: rbm, size: 2, units: spin}",
                           ", {name: c, type: rbm, size: 2, from: [a, b]}"}) {
    INFO(more);
    const Model model = tiny_stack(Stage::dbm, more, 1, 2);
    const JointStates exact(model, Stage::dbm);
    double z = 0;
    const auto distribution = exact.machine_distribution(1, &z);
    const double truth = mean_log(distribution, visible_rows(model, data));
    const Likelihood found = likelihood(model, data);
    CHECK(*found.log_z == doctest::Approx(std::log(z)).epsilon(1e-5));
    CHECK(found.log_likelihood < truth);
    CHECK(found.log_likelihood > truth - 0.4);
    const Likelihood annealed =
        likelihood(model, data, {.temperatures = 8, .chains = 10'000, .anneal = true});
    CHECK(*annealed.error < 0.03);
    CHECK(std::abs(*annealed.log_z - std::log(z)) < 4 * *annealed.error);
    CHECK(variation(encoded(model, sample(model, {.rows = 10'000, .steps = 60})), exact,
                    distribution) < 0.02);
  }
}

TEST_CASE("a DBM's features solve the mean-field equations, and its bound is theirs") {
  const Model model = tiny_stack(Stage::dbm, "", 1.2, 3);
  const Data row = tiny_bits().select({4});
  const JointStates exact(model, Stage::dbm);
  const Vector v = visible_rows(model, row)[0];
  const Tensor a = model.transform(row, {.layer = "a"}), b = model.transform(row);
  const auto bound = [&](const Vector& means) {
    double sum = 0;
    for (const Joint& s : exact.states) {
      if (s.at("v") != v) continue;
      Vector hidden = s.at("a");
      Enumerated::append(hidden, s.at("b"));
      double q = 1;
      for (std::size_t i = 0; i < 5; ++i) q *= hidden[i] == 1 ? means[i] : 1 - means[i];
      sum += q * std::log(exact.machine_weight(s) / q);
    }
    return sum;
  };
  Vector means(a.values.begin(), a.values.end());
  means.insert(means.end(), b.values.begin(), b.values.end());
  const double best = bound(means);
  CHECK(-free_energy(model, row)[0] == doctest::Approx(best).epsilon(1e-5));
  for (double& mean : means) {
    for (const double nudge : {0.002, -0.004}) {
      mean += nudge;
      CHECK(bound(means) < best);
    }
    mean += 0.002;
  }
}

TEST_CASE("a DBM learns along the gradient of its bound") {
  const Data data = tiny_bits();
  const Model model = tiny_stack(Stage::dbm, "", 0.8, 4);
  const Tensors step = mean_step(model, Stage::dbm, data, 600, [](const Pretraining& task) {
    const MachineLearner::Settings settings{
        .chains = {.algorithm = PretrainSettings::Algorithm::pcd, .steps = 2},
        .data_steps = 20,
        .mean_field = true};
    return std::make_unique<MachineLearner>(task, settings, task.below);
  });
  REQUIRE(step.size() == 5);
  for (const auto& [name, tensor] : step) {
    for (std::size_t i = 0; i < tensor.values.size(); ++i) {
      double slope = 0;
      for (const float nudge : {0.02F, -0.02F}) {
        Tensors moved = model.tensors(Stage::dbm);
        moved.at(name).values[i] += nudge;
        slope +=
            likelihood(with_tensors(model, moved, Stage::dbm), data).log_likelihood / (2 * nudge);
      }
      CHECK_MESSAGE(std::abs(tensor.values[i] - slope) < 0.01, name, " ", i);
    }
  }
}

TEST_CASE("after up-down, samples use the generative weights and the bound both sets") {
  const Model model = tiny_stack(Stage::up_down, "", 1, 5);
  const BeliefNet exact(model);
  double z = 0;
  const auto distribution = exact.by_inputs([&](const Joint& s) { return exact.weight(s); }, &z);
  CHECK(variation(encoded(model, sample(model, {.rows = draws, .steps = 30})), exact,
                  distribution) < 0.015);

  const Vector v{1, 0, 1};
  std::map<Vector, double> joint, recognised;
  for (const Joint& s : exact.states) {
    if (s.at("v") != v) continue;
    joint[s.at("a")] += exact.weight(s) / z;
    recognised[s.at("a")] = exact.up(s);
  }
  double bound = 0;
  for (const auto& [a, q] : recognised) bound += q * std::log(joint[a] / q);
  Tensor rows(0, 3);
  for (Index copy = 0; copy < draws; ++copy) append_rows(rows, tensor_of(3, {1, 0, 1}));
  const double found = likelihood(model, data_of(rows)).log_likelihood;
  CHECK(std::abs(found - bound) < 0.04);
  CHECK(found < std::log(distribution.at(v)) - 0.1);
}

TEST_CASE("up-down follows the wake, sleep and top-level gradients") {
  const Data data = tiny_bits();
  const Model model = tiny_stack(Stage::up_down, "", 0.8, 6);
  const BeliefNet now(model);
  std::map<Vector, double> seen;
  for (const Vector& row : visible_rows(model, data)) seen[row] += 1.0 / data.rows();

  // Awake the states come from the data and q, and asleep from p; only `net` varies.
  const auto objective = [&](const BeliefNet& net) {
    double z = 0, z_now = 0, sum = 0;
    std::map<Vector, double> prior;
    for (const Joint& s : now.states) {
      z += net.weight(s);
      z_now += now.weight(s);
      prior[s.at("a")] += net.weight(s);
    }
    for (const Joint& s : now.states) {
      sum += seen[s.at("v")] * now.up(s) / 4 * std::log(net.down(s) * prior[s.at("a")] / z);
      Joint dream = s;  // binary inputs are dreamt as their means
      for (std::size_t unit = 0; unit < 3; ++unit) {
        dream["v"][unit] = 0;
        for (const Joint& other : now.states) {
          if (other.at("a") == s.at("a"))
            dream["v"][unit] += other.at("v")[unit] * now.down(other) / 4;
        }
      }
      sum += now.weight(s) / z_now * std::log(net.up(dream));
    }
    return sum;
  };
  const Tensors step = mean_step(model, Stage::up_down, data, 300, [](const Pretraining& task) {
    return std::make_unique<WakeSleep>(task, task.below);
  });
  REQUIRE(step.size() == 7);
  BeliefNet moved(model);
  const double base = objective(moved);
  for (const auto& [name, tensor] : step) {
    for (const std::size_t i : {std::size_t{0}, tensor.values.size() - 2}) {
      moved.parameters[name][i] += 1e-6;
      CHECK_MESSAGE(std::abs(tensor.values[i] - (objective(moved) - base) / 1e-6) < 0.01, name, " ",
                    i);
      moved.parameters[name][i] -= 1e-6;
    }
  }
}

}  // namespace dbn::test
