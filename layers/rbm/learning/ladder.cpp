#include <dbn/layers/rbm/learning/ladder.hpp>

#include <algorithm>

#include <dbn/compute/tile_math.hpp>
#include <dbn/layers/density/rungs.hpp>

namespace dbn {

Ladder::Ladder(const Rbm& rbm, Index temperatures)
    : rbm_(rbm), gibbs_(rbm), temperatures_(temperatures) {
  rbm.require_energy("parallel tempering");
}

void Ladder::step(Tensor& chains, Counts counts, Index update, RandomKey key) {
  const Index rung = chains.rows / temperatures_;
  std::vector<float> rung_counts(counts.begin(), counts.end());
  if (!counts.empty()) rung_counts.resize(rung, counts.back());  // a chain's copies share one count
  gibbs_.start(chains.rows, rung_counts);
  const Rungs rungs{temperatures_, rung};
  gibbs_.betas = rungs.betas();

  gibbs_.set_hidden(chains);
  for (Index part = 0; part < rbm_.parts(); ++part)
    gibbs_.down(part, key / "down", [](const Drawn&) {});
  // What the temperature multiplies: (b + v'W) . h
  RowTotals totals(rbm_.hidden.units.tiling(chains.rows));
  gibbs_.up(key / "up", [&](const Drawn& hidden) {
    write_block(hidden.state, chains);
    add_row_products(hidden.state, hidden.field, 1, totals.of(hidden.state));
  });
  std::vector<double> gains(chains.rows);
  totals.add_to(gains);
  rungs.exchange(gains, update, key / "swap", [&](Index cold, Index hot) {
    std::ranges::swap_ranges(chains.row(cold), chains.row(hot));
  });
}

}  // namespace dbn
