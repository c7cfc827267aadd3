#include <set>

#include <dbn/layers/boltzmann/machine_learner.hpp>

#include "joint_states.hpp"

namespace dbn::test {
namespace {

using Algorithm = PretrainSettings::Algorithm;

// A random machine on tiny_table(). `keys` are those of its layer.
Model tiny_machine(const std::string& keys, double spread, unsigned seed) {
  const Model model = scrambled(train(tiny_rbm(keys, "boltzmann"), tiny_table(40)), spread, seed);
  Tensors tensors = model.tensors(Stage::pretrained);
  const Graph& graph = model.graph();
  for (const Vertex& vertex : graph.vertices()) {
    const auto lateral = tensors.find(fmt::format("h/lateral/{0}/{0}", vertex.name));
    if (lateral == tensors.end()) continue;
    const auto group = [&](Index unit) -> Index {
      const std::vector<Index>& groups = vertex.units.groups;
      return groups.empty() ? unit : std::ranges::upper_bound(groups, unit) - groups.begin();
    };
    for (Index r = 0; r < vertex.units.width; ++r) {
      for (Index c = 0; c <= r; ++c) {
        lateral->second(r, c) = lateral->second(c, r) *= group(r) == group(c) ? 0 : 1;
      }
    }
  }
  return with_tensors(model, tensors);
}

Tensors machine_step(const Model& model, const Data& data, const PretrainSettings& chains) {
  return mean_step(model, Stage::pretrained, data, 400, [&](const Pretraining& task) {
    return std::make_unique<MachineLearner>(
        task, MachineLearner::Settings{.chains = chains, .data_steps = 6}, task.below);
  });
}

}  // namespace

TEST_CASE("a Boltzmann machine's samples follow its distribution at each temperature") {
  for (const char* keys :
       {"size: 3", "size: 3, units: spin", "size: 2, units: {type: binomial, trials: 3}",
        "size: 4, units: softmax, group_size: 2"}) {
    INFO(keys);
    const Model model = tiny_machine(keys, 0.7, 1);
    const JointStates exact(model, Stage::pretrained);
    for (const double temperature : {0.7, 1.0, 3.0}) {
      const auto rows =
          encoded(model, sample(model, {.rows = 10'000, .steps = 40, .temperature = temperature}));
      CHECK(variation(rows, exact, exact.machine_distribution(temperature)) < 0.03);
      CHECK(variation(rows, exact, exact.machine_distribution(2.5 * temperature)) > 0.06);
    }
  }
}

TEST_CASE("a report marks couplings among the visible units alone") {
  const Model model = tiny_machine("size: 3, couplings: {hidden: false}", 1, 2);
  CHECK(report(model).find("class='loop'") != std::string::npos);
}

TEST_CASE("a Boltzmann machine with clamped units samples and imputes their conditional") {
  const Model model = tiny_machine("size: 3", 1, 2);
  const JointStates exact(model, Stage::pretrained);
  auto given =
      exact.by_inputs([&](const Joint& s) { return s.at("flags")[1] * exact.machine_weight(s); });
  CHECK(
      variation(encoded(model, sample(model, {.rows = draws, .steps = 20, .given = {{"x2", "1"}}})),
                exact, given) < 0.02);

  const auto all = exact.machine_distribution();
  for (const Vector& v : exact.visible_states) {
    Vector other = v;
    other[0] = 0;
    if (v[0] == 0) continue;
    const auto level = static_cast<float>(v[4] + 2 * v[5]);
    const Data row =
        data_of(tensor_of(4, {NAN, static_cast<float>(v[1]), static_cast<float>(v[2]), level}));
    const double filled = std::get<0>(impute(model, row, {.steps = 3000}).values[0])[0];
    CHECK(std::abs(filled - all.at(v) / (all.at(v) + all.at(other))) < 0.03);
  }
}

TEST_CASE("a Boltzmann machine's Z is exact, and its bound lies below the log-likelihood") {
  const Data data = tiny_table(40);
  for (unsigned seed = 0; seed < 8; ++seed) {
    const bool visible = (seed & 1) != 0, hidden = (seed & 2) != 0;
    const Model model = tiny_machine(
        fmt::format("size: 3, units: {}, couplings: {{visible: {}, hidden: {}}}",
                    seed < 4 ? "bernoulli" : "{type: binomial, trials: 2}", visible, hidden),
        1, seed);
    double z = 0;
    const double truth = mean_log(JointStates(model, Stage::pretrained).machine_distribution(1, &z),
                                  visible_rows(model, data));
    const Likelihood found = likelihood(model, data);
    INFO(seed);
    CHECK(found.method == "exact");
    CHECK(*found.log_z == doctest::Approx(std::log(z)).epsilon(1e-5));
    CHECK(found.caveats.size() == (hidden ? 1 : 0));
    if (hidden) {
      CHECK(found.log_likelihood < truth);
      CHECK(found.log_likelihood > truth - 0.2);
    } else {
      CHECK(found.log_likelihood == doctest::Approx(truth).epsilon(1e-5));
    }
    // So few temperatures would show a weight that is off by one step.
    const Likelihood annealed =
        likelihood(model, data, {.temperatures = 5, .chains = 20'000, .anneal = true});
    CHECK(*annealed.error < 0.02);
    CHECK(std::abs(*annealed.log_z - std::log(z)) < 4 * *annealed.error);
  }
}

TEST_CASE("a Boltzmann machine learns along the exact gradient of the KL divergence") {
  const Data data = tiny_table(200);
  const Model model = tiny_machine("size: 2", 0.7, 3);
  const std::vector<Vector> rows = visible_rows(model, data);
  JointStates exact(model, Stage::pretrained);
  const double base = mean_log(exact.machine_distribution(), rows);
  PretrainSettings chains{.algorithm = Algorithm::pcd, .temperatures = 3};
  SUBCASE("with persistent chains") {}
  SUBCASE("with long chains from the data") { chains = {.steps = 12}; }
  SUBCASE("with parallel tempering") { chains.algorithm = Algorithm::tempering; }
  const Tensors step = machine_step(model, data, chains);
  REQUIRE(step.size() == 8);
  for (const auto& [name, tensor] : step) {
    const bool lateral = name == "h/lateral/h/h" || name == "h/lateral/flags/flags";
    for (Index i = 0; i < std::ssize(tensor.values); ++i) {
      if (lateral && i / tensor.columns == i % tensor.columns) {
        CHECK(tensor.values[i] == 0);
        continue;
      }
      exact.parameters[name][i] += 1e-6;
      const double slope = (mean_log(exact.machine_distribution(), rows) - base) / 1e-6;
      exact.parameters[name][i] -= 1e-6;
      CHECK_MESSAGE(std::abs(tensor.values[i] - (lateral ? 2 : 1) * slope) < 0.015, name, " ", i);
    }
  }
}

// With one flag for each cell of a 2 x 2 table, the machine can match any table exactly.
TEST_CASE("with centring too, a fully visible machine ends at the data's own distribution") {
  Tensor rows(100, 2);
  for (Index r = 0; r < 100; ++r) {
    rows(r, 0) = r < 70 ? 1 : 0;
    rows(r, 1) = r < 60 || r >= 90 ? 1 : 0;
  }
  const Model model = trained(
      "{precision: f32, layers: [{name: h, type: boltzmann, size: 1, couplings: {between: "
      "false}}], "
      "pretrain: {batch: 100, updates: 3000, rate: 0.03, weight_decay: 0}}",
      data_of(rows));
  const double entropy = -0.6 * std::log(0.6) - 2 * 0.1 * std::log(0.1) - 0.2 * std::log(0.2);
  CHECK(likelihood(model, data_of(rows)).log_likelihood == doctest::Approx(-entropy).epsilon(1e-3));
  CHECK(std::ranges::max(model.tensors(Stage::pretrained).at("h/weights/input").values) == 0);
}

TEST_CASE("with its lateral couplings off, a Boltzmann machine is the RBM") {
  const Data data = tiny_table(200);
  const Model machine = tiny_machine("size: 3, couplings: {visible: false, hidden: false}", 1, 4);
  const Model rbm =
      with_tensors(train(tiny_rbm(), tiny_table(40)), machine.tensors(Stage::pretrained));
  CHECK(likelihood(machine, data).log_likelihood ==
        doctest::Approx(likelihood(rbm, data).log_likelihood).epsilon(1e-6));
  CHECK(machine.transform(data) == rbm.transform(data));
  const Columns ours = score(machine, data), theirs = score(rbm, data);
  for (const Index c : {0, 1}) {
    for (Index r = 0; r < 20; ++r) {
      CHECK(std::get<0>(ours.values[c])[r] ==
            doctest::Approx(std::get<0>(theirs.values[c])[r]).epsilon(1e-5));
    }
  }
  const PretrainSettings chains{.algorithm = Algorithm::pcd, .steps = 2};
  const Model rbm_step = one_mean_step(rbm, data, chains, 400);
  for (const auto& [name, tensor] : machine_step(machine, data, chains)) {
    CHECK_MESSAGE(largest_difference(tensor, rbm_step.tensors(Stage::pretrained).at(name)) < 0.015,
                  name);
  }
}

TEST_CASE("the 4-2-4 encoder is learned") {
  const Data patterns = Data::read(in_source("examples/encoder.csv"));
  for (const char* seed : {"seed=1", "seed=2", "seed=3"}) {
    const Model model =
        train(Description::read(in_source("models/encoder.yaml")).with({seed}), patterns);
    const Tensor codes = model.transform(patterns);
    std::set<std::pair<long, long>> distinct;
    for (Index r = 0; r < 4; ++r)
      distinct.emplace(std::lround(codes(r, 0)), std::lround(codes(r, 1)));
    CHECK(distinct.size() == 4);
    for (Index on = 0; on < 4; ++on) {
      SampleOptions left{.rows = 200, .steps = 200};
      for (Index c = 0; c < 4; ++c) left.given[patterns.table.names()[c]] = c == on ? "1" : "0";
      const Columns drawn = sample(model, left);
      for (Index c = 0; c < 4; ++c) {
        CHECK(std::abs(std::ranges::count(std::get<0>(drawn.values[4 + c]), 1.0) -
                       (c == on ? 200 : 0)) < 30);
      }
    }
  }
}

TEST_CASE("a Boltzmann machine takes numbers, holes and a label, and never reads the label back") {
  const Data whole = clusters(150, 4, 3, 0.4);
  Tensor values(150, 4), wrong(150, 1);
  for (Index i = 0; i < 600; ++i)
    values.values[i] = i % 11 == 0 ? NAN : whole.table.number(i / 4, i % 4);
  Transcript said;
  const Model model = trained(
      "{layers: [{name: x, type: input}, {name: y, type: target}, {type: boltzmann, from: [x, y], "
      "size: 8}], "
      "pretrain: {updates: 3000}}",
      {Table(values), whole.labels}, {}, said);
  check_mentions(said.notes, {"gaussian units of 'x' are not coupled"});
  CHECK(evaluate(model, whole).accuracy->value > 0.95);
  CHECK(model.transform(whole) == model.transform({whole.table, Table(wrong)}));
  const Tensor all = model.transform(whole);
  CHECK(largest_difference(model.transform(whole.select({7})),
                           tensor_of(8, {all.row(7).begin(), all.row(7).end()})) < 1e-5);
}

TEST_CASE("what a Boltzmann machine cannot be is refused before training") {
  const Data data = tiny_table(20);
  check_refused([&] { trained("layers: [{type: rbm}, {type: boltzmann}]", data); },
                {"only hidden layer", "dbm"});
  check_refused([&] { trained("layers: [{type: boltzmann, units: relu}]", data); },
                {"relu", "no energy"});
  check_refused(
      [&] {
        trained("layers: [{type: input, units: replicated-softmax}, {type: boltzmann}]", data);
      },
      {"total"});
  check_refused([&] { trained("layers: [{type: boltzmann}]", data, {"finetune.method=dbm"}); },
                {"needs rbm layers"});
  check_refused([&] { sample(tiny_machine("size: 2", 1, 1), {.temperature = 0}); },
                {"temperature"});
  check_refused(
      [&] { trained("layers: [{type: boltzmann}]", data, {"pretrain.objective=hybrid"}); },
      {"pretrain.objective"});
  for (const char* net : {"layers: [{type: boltzmann}]", "layers: [{type: rbm}]"}) {
    const Model numbers = trained(net, clusters(20, 3, 2, 1), {"pretrain.epochs=0"});
    check_refused([&] { sample(numbers, {.temperature = 2}); }, {"discrete", "gaussian"});
  }
}

}  // namespace dbn::test
