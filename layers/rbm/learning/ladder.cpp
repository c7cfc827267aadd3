#include <dbn/layers/rbm/learning/ladder.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/compute/tile_math.hpp>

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
  gibbs_.betas.clear();
  for (Index t = 0; t < temperatures_; ++t) {
    gibbs_.betas.insert(gibbs_.betas.end(), rung, 1 - static_cast<float>(t) / (temperatures_ - 1));
  }

  gibbs_.set_hidden(chains);
  for (Index part = 0; part < rbm_.parts(); ++part)
    gibbs_.down(part, key / "down", [](const Drawn&) {});
  // What the temperature multiplies: (b + v'W) . h
  RowTotals totals(rbm_.hidden.units.tiling(chains.rows));
  gibbs_.up(key / "up", [&](const Drawn& hidden) {
    write_block(hidden.state, chains);
    for (Index r = 0; r < hidden.state.rows; ++r) {
      const Tile row{hidden.state.row(r), 1, hidden.state.columns, hidden.state.stride};
      add_row_dots(row, hidden.field.row(r), 1, totals.of(hidden.state) + r);
    }
  });
  std::vector<double> gains(chains.rows);
  totals.add_to(gains);

  const ScratchTile uniform({nullptr, 1, chains.rows, round_up(chains.rows, line_floats)});
  (key / "swap").uniform(uniform);
  for (Index t = update % 2; t + 1 < temperatures_; t += 2) {
    for (Index cold = t * rung, hot = cold + rung; cold < (t + 1) * rung; ++cold, ++hot) {
      const double log_odds = (gibbs_.betas[cold] - gibbs_.betas[hot]) * (gains[hot] - gains[cold]);
      if (std::log(uniform.data[cold]) < log_odds)
        std::ranges::swap_ranges(chains.row(cold), chains.row(hot));
    }
  }
}

}  // namespace dbn
