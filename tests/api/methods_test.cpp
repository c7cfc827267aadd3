#include <bit>

#include "support/models.hpp"

namespace dbn::test {
namespace {

const char* const two_rbms = R"(
precision: f32
layers: [{name: a, type: rbm, size: 12}, {name: b, type: rbm, size: 8}]
pretrain: {epochs: 20}
finetune: {epochs: 20})";

const char* const with_a_head =
    "layers=[{name: a, type: rbm, size: 12}, {name: b, type: rbm, size: 8}, {name: y, type: "
    "classifier}]";

// Noisy copies of three patterns of 18 flags.
Data three_patterns() {
  Dice dice(1);
  Tensor values(300, 18), labels(300, 1);
  for (Index r = 0; r < 300; ++r) {
    labels(r, 0) = r % 3;
    for (Index c = 0; c < 18; ++c)
      values(r, c) = (c / 6 == r % 3) == (dice.uniform() < 0.93) ? 1 : 0;
  }
  return data_of(values, labels);
}

}  // namespace

TEST_CASE("an autoencoder starts as its RBMs pass up and down, and keeps them") {
  const Data data = clusters(80, 5, 3, 0.5);
  const Model stack = trained(two_rbms, data, {"pretrain.epochs=auto"});
  const Model start = finetune(stack, data, {"finetune.method=autoencoder", "finetune.epochs=0"});
  const std::vector<double> errors = reconstruction_errors(start, data).rows;
  for (Index r = 0; r < 80; r += 9) {
    CHECK(errors[r] == doctest::Approx(reconstruction_errors(stack, data).rows[r]).epsilon(1e-4));
  }
  const Model tuned =
      finetune(stack, data, {"finetune.method=autoencoder", "finetune.epochs=1500"});
  CHECK(tuned.tensors(Stage::pretrained) == stack.tensors(Stage::pretrained));
  CHECK(std::get<0>(score(tuned, data).values[1]) == reconstruction_errors(tuned, data).rows);
  CHECK(evaluate(tuned, data).reconstruction_error->value <
        0.5 * evaluate(stack, data).reconstruction_error->value);
  CHECK(evaluate(finetune(tuned, data, {"head=classifier", "finetune.epochs=1000"}), data)
            .accuracy->value > 0.95);
}

TEST_CASE("a linear autoencoder ends at the error of PCA") {
  // Rows +-s_k h_k, with h_k the rows of a Hadamard matrix: the variances along them are s_k^2.
  const std::array spreads{1.5F, 1.0F, 0.4F, 0.2F};
  Tensor rows(8, 4);
  for (unsigned r = 0; r < 8; ++r) {
    for (unsigned c = 0; c < 4; ++c)
      rows(r, c) = spreads.at(r / 2) * ((std::popcount(r / 2 & c) + r) % 2 == 0 ? 1 : -1);
  }
  const Model model = trained(R"(
precision: f32
layers: [{type: input, units: gaussian, scale: none}, {type: rbm, size: 2, units: gaussian}]
pretrain: {epochs: 0}
finetune: {method: autoencoder, epochs: 2000, rate: 0.02})",
                              data_of(rows));
  CHECK(evaluate(model, data_of(rows)).reconstruction_error->value ==
        doctest::Approx(0.4 * 0.4 + 0.2 * 0.2).epsilon(1e-3));
  CHECK(model.transform(data_of(rows)).columns == 2);
}

TEST_CASE("an autoencoder's validation score is the reconstruction error, of sparse counts too") {
  Tensor counts = Dice(2).bits(60, 9);
  for (float& count : counts.values) count *= 3;
  const Data data(Table(sparse_of(counts)));
  const Model model =
      train(Description::parse(
                "{precision: f32, layers: [{name: x, type: input, units: replicated-softmax}, "
                "{type: rbm, size: 4}], "
                "pretrain: {epochs: 2}, finetune: {method: autoencoder, epochs: 200, rate: 0.02}}"),
            data, {.valid = data});
  const std::vector<float>& curve =
      model.tensors(Stage::finetuned).at("x.decoded/curve/validation").values;
  const Score error = *evaluate(model, data).reconstruction_error;
  CHECK(error.value == doctest::Approx(std::ranges::min(curve)).epsilon(1e-4));
  CHECK(error.value < 0.6 * error.baseline);
}

TEST_CASE(
    "under up-down a classifier becomes the top RBM's label, which predicts and can be given") {
  const Data data = three_patterns();
  const Model model =
      trained(two_rbms, data, {with_a_head, "finetune={method: up-down, epochs: 100}"});
  CHECK(model.graph().target_reader() == model.graph().find("b"));
  CHECK(!model.has(Stage::finetuned));
  CHECK(evaluate(model, data).accuracy->value > 0.98);
  const Columns ones = sample(model, {.rows = 100, .steps = 200, .given = {{"label", "1"}}});
  for (Index c = 0; c < 18; ++c) {
    CHECK(std::abs(std::ranges::count(std::get<0>(ones.values[c]), 1.0) - (c / 6 == 1 ? 93 : 7)) <
          20);
  }
}

TEST_CASE("a DBM is fine-tuned as a classifier, in one run or in two, and stays as it was") {
  const Data data = three_patterns();
  const Model dbm = trained(two_rbms, data, {"finetune.method=dbm", "finetune.rate=0.003"});
  CHECK(!dbm.can_predict());
  const Model later = finetune(dbm, data, {"head=classifier", "finetune.epochs=30"});
  CHECK(later.tensors(Stage::dbm) == dbm.tensors(Stage::dbm));
  CHECK(evaluate(later, data).accuracy->value > 0.98);
  CHECK(later.transform(data, {.stage = Stage::dbm}) == dbm.transform(data));
  CHECK(likelihood(later, data).log_likelihood == likelihood(dbm, data).log_likelihood);

  const Model at_once = trained(
      two_rbms, data,
      {with_a_head, "finetune.method=dbm", "finetune.rate=0.003", "finetune.head.epochs=30"});
  CHECK(at_once.predict(data).probabilities == later.predict(data).probabilities);
  CHECK(!finetune(later, data, {"finetune.method=up-down", "finetune.epochs=1"}).has(Stage::dbm));
}

TEST_CASE("a later run starts from the encoder, drops an unused head, or adds the label") {
  const Data data = three_patterns();
  const Model stack = pretrain(Description::parse(two_rbms).with({with_a_head}), data);
  const Model autoencoder =
      finetune(stack, data, {"finetune.method=autoencoder", "finetune.epochs=20"});
  REQUIRE(autoencoder.transform(data) != stack.transform(data));
  CHECK(finetune(autoencoder, data, {"head=classifier", "finetune.epochs=0"}).transform(data) ==
        autoencoder.transform(data));

  const Model belief = finetune(stack, data, {"finetune.method=up-down", "finetune.epochs=100"});
  CHECK(!belief.has(Stage::finetuned));
  CHECK(evaluate(belief, data).accuracy->value > 0.98);
  CHECK(largest_difference(belief.transform(data, {.stage = Stage::pretrained}),
                           stack.transform(data)) < 1e-6);
}

TEST_CASE("import names the files that it leaves unread") {
  const Data data = three_patterns();
  const Folder folder;
  export_weights(trained("layers: [{type: boltzmann, size: 3}]", data, {"pretrain.epochs=1"}),
                 folder.path());
  Transcript said;
  import_weights(Description::parse("layers: [{type: rbm, size: 3}]"), folder.path(), data,
                 {.observer = &said});
  check_mentions(said.warnings, {"lateral_input+input.npy"});
}

TEST_CASE("every kind of model is saved, exported and imported whole") {
  const Data data = three_patterns();
  for (const char* change : {"finetune.method=autoencoder", "finetune.method=up-down",
                             "finetune.method=dbm", "layers=[{type: boltzmann, size: 5}]"}) {
    INFO(change);
    const Description description =
        Description::parse(two_rbms).with({change, "pretrain.epochs=2", "finetune.epochs=2"});
    const Model model = train(description, data);
    CHECK(same_weights(model, Model::from_bytes(model.to_bytes())));
    const Folder folder;
    export_weights(model, folder.path());
    const Model copy = import_weights(description, folder.path(), data);
    for (const Stage stage : all_stages) {
      Tensors weights = model.tensors(stage);
      std::erase_if(weights, [](const auto& entry) { return entry.first.ends_with("curve/loss"); });
      CHECK(copy.tensors(stage) == weights);
    }
  }
}

TEST_CASE("a method refuses what it cannot do or would ignore, before pretraining") {
  const Data data = three_patterns();
  const auto refused = [&](std::vector<std::string> changes,
                           const std::vector<std::string>& words) {
    changes.emplace_back("pretrain.epochs=1000000");
    check_refused([&] { trained(two_rbms, data, changes); }, words);
  };
  refused({with_a_head, "finetune.method=autoencoder"}, {"no head"});
  refused({"finetune.method=dbm", "finetune.dropout=0.1"}, {"finetune.dropout", "head"});
  refused({"finetune.method=autoencoder", "finetune.steps=3"}, {"finetune.steps"});
  refused({"finetune.method=dbm", "layers.b.units=relu"}, {"'b'", "no energy"});
  refused({"finetune.method=up-down", "layers.b.from=input"}, {"one top layer"});
  check_refused(
      [&] {
        train(Description::parse(two_rbms).with({"finetune.method=dbm"}), data, {.valid = data});
      },
      {"validation rows"});
}

}  // namespace dbn::test
