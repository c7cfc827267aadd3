#include <cmath>

#include <dbn/bare_rbm.hpp>

#include "support/helpers.hpp"
#include "support/models.hpp"

namespace dbn::test {
namespace {

Tensor coin_flips(Index rows, Index columns) {
  Tensor flips = Dice(3).normals(rows, columns);
  for (float& value : flips.values) value = value > 0.3 ? 1 : 0;
  return flips;
}

const char* const bare_net = R"(
layers: [{type: input, units: bernoulli, scale: none}, {type: rbm, size: 70}]
pretrain: {algorithm: pcd, epochs: 3, batch: 20}
)";

TEST_CASE("a bare RBM learns what pretraining does, from dense or sparse rows") {
  const Tensor rows = coin_flips(150, 9);
  const BareRbm rbm(Description::parse(bare_net));
  for (const Data& data : {data_of(rows), Data(Table(sparse_of(rows)))}) {
    const Model expected = trained(bare_net, data);
    const Tensors tensors = rbm.fit(data);
    CHECK(tensors == expected.tensors(Stage::pretrained));
    CHECK(rbm.transform(tensors, data) == expected.transform(data));
    const Model saved = Model::from_bytes(rbm.model(tensors, data.table).to_bytes());
    CHECK(saved.transform(data) == expected.transform(data));

    double mean = 0;
    for (const double score : rbm.flip_scores(tensors, data)) mean += score / data.rows();
    CHECK(mean == doctest::Approx(pseudo_likelihood(expected, data)).epsilon(1e-4));
  }
}

TEST_CASE("a bare RBM goes on with batches of any size, and checks the caller's tensors") {
  const BareRbm rbm(Description::parse(bare_net).with({"pretrain.batch=100"}));
  Tensors tensors;
  for (const Index rows : {1, 40, 3, 250}) {
    const Tensors before = tensors;
    tensors = rbm.partial_fit(tensors, data_of(coin_flips(rows, 9)), rows);
    CHECK((before.empty() || before.at(rbm.weights_name()) != tensors.at(rbm.weights_name())));
  }
  check_refused([&] { rbm.gibbs(tensors, data_of(coin_flips(2, 8)), 1); }, {rbm.weights_name()});
}

TEST_CASE("only the bare RBM takes values outside its units' range") {
  const BareRbm rbm(Description::parse(bare_net));
  const Data wide = data_of(Tensor(1, 2, 3));
  Tensors tensors{{rbm.weights_name(), Tensor(2, 70, 0.25)},
                  {rbm.hidden_bias_name(), Tensor(1, 70)}};
  CHECK(rbm.transform(tensors, wide)(0, 0) == doctest::Approx(1 / (1 + std::exp(-1.5))));
  check_refused([&] { rbm.model(tensors, Table(Tensor(1, 2))).transform(wide); }, {"'3'"});
}

}  // namespace
}  // namespace dbn::test
