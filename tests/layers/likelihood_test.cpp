#include "enumeration.hpp"

namespace dbn::test {
namespace {

const char* const two_gaussians =
    "{layers: [{type: input, units: gaussian, scale: none}, {type: rbm, name: h, size: 3}], "
    "pretrain: {epochs: 0}}";

// Documents of `length` words from a vocabulary of three, as every sequence of words.
Data all_sequences(Index length) {
  Tensor counts(std::lround(std::pow(3, length)), 3);
  for (Index r = 0; r < counts.rows; ++r) {
    for (Index word = 0, rest = r; word < length; ++word, rest /= 3) ++counts(r, rest % 3);
  }
  return data_of(counts);
}

Data all_bit_rows(Index width) {
  Tensor rows(Index{1} << width, width);
  for (Index i = 0; i < rows.rows * width; ++i) rows.values[i] = (i / width >> i % width) & 1;
  return data_of(rows);
}

}  // namespace

TEST_CASE("exact log Z and AIS equal enumeration, from either side and for mixed units") {
  const Data data = tiny_table(60);
  for (const char* hidden :
       {"size: 2", "size: 8", "size: 3, units: spin", "size: 4, units: softmax, group_size: 2"}) {
    INFO(hidden);
    const Model model = scrambled(train(tiny_rbm(hidden), data), 1.5, 1);
    const Enumerated exact(model);
    const Likelihood summed = likelihood(model, data);
    CHECK(summed.method == "exact");
    CHECK(summed.caveats.empty());
    CHECK(std::abs(*summed.log_z - std::log(exact.partition())) < 1e-5);
    CHECK(std::abs(summed.log_likelihood - exact.log_likelihood(visible_rows(model, data))) < 1e-5);

    const Likelihood annealed =
        likelihood(model, data, {.temperatures = 300, .chains = 600, .anneal = true});
    CHECK(annealed.method == "AIS");
    CHECK(*annealed.error < 0.03);
    CHECK(std::abs(*annealed.log_z - *summed.log_z) < 4 * *annealed.error);
    CHECK(std::abs(*annealed.reverse - summed.log_likelihood) < 0.1);
  }
}

TEST_CASE("AIS is unbiased even with very few temperatures") {
  const Data data = tiny_table(60);
  const Model model = scrambled(train(tiny_rbm(), data), 0.7, 2);
  const Likelihood annealed = likelihood(
      model, data, {.temperatures = 2, .chains = 50'000, .anneal = true, .reverse = false});
  CHECK(*annealed.error < 0.02);
  CHECK(std::abs(*annealed.log_z - std::log(Enumerated(model).partition())) < 4 * *annealed.error);
}

TEST_CASE("a Gaussian RBM's log Z equals the integral of its free energy") {
  const Data data = data_of(Dice(1).normals(50, 2));
  const Model model = scrambled(trained(two_gaussians, data), 0.5, 3);
  Tensor grid(200 * 200, 2);
  for (Index r = 0; r < grid.rows; ++r) {
    const Index row = r / 200;
    grid(r, 0) = 0.1 * row - 10;
    grid(r, 1) = 0.1 * (r % 200) - 10;
  }
  double integral = 0;
  for (const double energy : free_energy(model, data_of(grid)))
    integral += 0.01 * std::exp(-energy);
  CHECK(std::abs(*likelihood(model, data).log_z - std::log(integral)) < 1e-4);
  const Likelihood annealed = likelihood(model, data, {.temperatures = 200, .anneal = true});
  CHECK(std::abs(*annealed.log_z - std::log(integral)) < 0.03);
}

TEST_CASE("with counts, the sequences of each length have a probability of one in all") {
  const Model model =
      scrambled(trained("{layers: [{type: input, units: replicated-softmax}, {type: rbm, size: 3}],"
                        " pretrain: {epochs: 0}}",
                        all_sequences(2)),
                0.7, 4);
  for (const Index length : {1, 3}) {
    const Data data = all_sequences(length);
    double total = 0;
    for (Index r = 0; r < data.rows(); ++r)
      total += std::exp(likelihood(model, data.select({r})).log_likelihood);
    CHECK(total == doctest::Approx(1).epsilon(1e-5));
  }
  const Data mixed = data_of(tensor_of(3, {1, 0, 0, 2, 1, 4, 0, 0, 0, 0, 5, 2}));
  const Likelihood summed = likelihood(model, mixed);
  CHECK(*summed.perplexity == doctest::Approx(std::exp(-4 * summed.log_likelihood / 15)));
  const double unigram = std::exp(-(3 * std::log(3.0 / 15) + 12 * std::log(6.0 / 15)) / 15);
  CHECK(*summed.baseline_perplexity == doctest::Approx(unigram).epsilon(1e-3));
  const Likelihood annealed =
      likelihood(model, mixed, {.temperatures = 200, .chains = 100, .anneal = true});
  CHECK(std::abs(annealed.log_likelihood - summed.log_likelihood) < 0.03);
  check_mentions(annealed.caveats.at(0), {"random sample"});
}

TEST_CASE("every chain of AIS on counts starts from the Z of its own length") {
  // The floor under unused words makes the base's shares sum to more than 1.
  Tensor counts(2, 100);
  std::ranges::copy(std::array{3000, 2000}, counts.row(0).begin());
  std::ranges::copy(std::array{1000, 3999}, counts.row(1).begin());
  counts(1, 99) = 1;
  const Data data{Table(sparse_of(counts))};
  const Model start = trained(
      "{layers: [{name: words, type: input, units: replicated-softmax},"
      " {name: h, type: rbm, size: 2}], pretrain: {epochs: 0}}",
      data);
  Tensors tensors = start.tensors(Stage::pretrained);
  std::ranges::fill(tensors.at("h/weights/words").values, 0.0F);
  const Model model = with_tensors(start, tensors);
  CHECK(std::abs(likelihood(model, data, {.temperatures = 10, .anneal = true}).log_likelihood -
                 likelihood(model, data).log_likelihood) < 0.2);
}

TEST_CASE("a stack's likelihood is the variational bound, and lies below the exact one") {
  const Data all = all_bit_rows(3);
  const Model model = scrambled(
      trained("{layers: [{type: rbm, size: 3}, {type: rbm, size: 2}], pretrain: {epochs: 0}}", all),
      1, 5);
  const Enumerated lower(model), upper(model, 1);
  double exact = 0, bound = 0;
  for (const Vector& v : lower.visible_states) {
    double probability = 0;
    for (const Vector& h : lower.hidden_states) {
      double total = 0;
      for (const Vector& other : lower.visible_states) total += lower.weight(other, h);
      const double joint = lower.weight(v, h) / total * upper.weight(h) / upper.partition();
      const double posterior = lower.weight(v, h) / lower.weight(v);
      probability += joint;
      bound += posterior * std::log(joint / posterior) / 8;
    }
    exact += std::log(probability) / 8;
  }
  std::vector<Index> many(40'000);
  for (std::size_t i = 0; i < many.size(); ++i) many[i] = i % 8;
  const Likelihood found = likelihood(model, all.select(many));
  CHECK(std::abs(found.log_likelihood - bound) < 0.025);
  CHECK(found.log_likelihood < exact);
  check_mentions(found.caveats.at(0), {"lower bound"});
}

TEST_CASE("pseudo-likelihood equals enumeration") {
  const Data data = tiny_table(21);
  const Model model = scrambled(train(tiny_rbm(), data), 1, 6);
  const Enumerated exact(model);
  double sum = 0;
  for (const Vector& v : visible_rows(model, data)) {
    for (const auto& [first, end] :
         {std::pair(0, 1), std::pair(1, 2), std::pair(2, 3), std::pair(3, 6)}) {
      double total = 0;
      for (const Vector& other : exact.visible_states) {
        const bool rest_alike = std::equal(v.begin(), v.begin() + first, other.begin()) &&
                                std::equal(v.begin() + end, v.end(), other.begin() + end);
        if (rest_alike) total += exact.weight(other);
      }
      sum += std::log(exact.weight(v) / total);
    }
  }
  CHECK(std::abs(pseudo_likelihood(model, data) - sum / data.rows()) < 1e-5);
}

TEST_CASE("binomial units have a normalised likelihood, which is their pseudo-likelihood too") {
  const Data data = data_of(tensor_of(1, {0, 1, 2, 3}));
  const Model model =
      scrambled(trained("{layers: [{type: input, scale: none, units: {type: binomial, trials: 3}},"
                        " {type: rbm, size: 3, units: truncated-relu}], pretrain: {epochs: 0}}",
                        data),
                0.4, 7);
  double total = 0;
  for (Index r = 0; r < 4; ++r) {
    const double log_p = likelihood(model, data.select({r})).log_likelihood;
    CHECK(std::abs(pseudo_likelihood(model, data.select({r})) - log_p) < 1e-5);
    total += std::exp(log_p);
  }
  CHECK(total == doctest::Approx(1).epsilon(1e-5));
}

TEST_CASE("a measure that is undefined or approximate says so") {
  const Data data = tiny_table(20);
  const Model noisy = train(tiny_rbm("size: 3, units: relu"), data);
  check_refused([&] { likelihood(noisy, data); }, {"relu units have none"});
  check_refused(
      [&] { train(noisy.graph().description().with({"pretrain.algorithm=tempering"}), data); },
      {"tempering needs an energy"});
  CHECK(score(noisy, data).names == std::vector<std::string>{"reconstruction_error"});
  const Data numbers = data_of(Dice(1).normals(9, 2));
  check_refused([&] { pseudo_likelihood(trained(two_gaussians, numbers), numbers); }, {"gaussian"});

  const Model model = train(tiny_rbm(), data);
  check_mentions(likelihood(model, data_of(tensor_of(4, {0, NAN, 1, 2}))).caveats.at(0),
                 {"missing", "1 row"});
  const Model grey =
      trained("{layers: [{type: rbm, size: 2}], pretrain: {epochs: 0}}", all_bit_rows(2));
  check_mentions(likelihood(grey, data_of(tensor_of(2, {0, 0.5}))).caveats.at(0),
                 {"between the states"});
}

}  // namespace dbn::test
