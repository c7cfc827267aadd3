#include <dbn/layers/rbm/gibbs.hpp>

namespace dbn {

Gibbs::Gibbs(const Rbm& rbm) : rbm_(rbm), hidden_(rbm.hidden_precision()), visible_(rbm.parts()) {
  for (Index part = 0; part < rbm.parts(); ++part) {
    visible_[part].dense = LeftMatrix(rbm.visible_precision(part));
    visible_list_.push_back(&visible_[part]);
  }
}

void Gibbs::start(Index rows, Counts counts) {
  rows_ = rows;
  hidden_.reshape(rows, rbm_.hidden_width());
  for (Index part = 0; part < rbm_.parts(); ++part) {
    visible_[part].dense.reshape(rows, rbm_.visible[part].units().width);
  }
  if (const std::optional<Index> part = rbm_.count_part()) {
    visible_[*part].counts.resize(rows);
    for (Index r = 0; r < rows; ++r) visible_[*part].counts[r] = counts[r % std::ssize(counts)];
  }
}

void Gibbs::set_hidden(const Tensor& states) {
  for_each_tile(rbm_.hidden.units.tiling(rows_), 0, [&](const Tile& tile) {
    read_block(states, tile);
    hidden_.store(tile);
  });
}

void Gibbs::up(Signals visible, DrawKey key, DrawTap tap) {
  rbm_.hidden.field(visible, rows_, [&](const Tile& field) {
    draw(rbm_.hidden.units, field, {betas}, key, {}, [&](const Drawn& drawn) {
      tap(drawn);
      hidden_.store(drawn.state);
    });
  });
}

void Gibbs::down(Index part, DrawKey key, DrawTap tap) {
  if (key) key = *key / part;
  const UnitBlock& units = rbm_.visible[part];
  const float* base = bases.empty() ? units.bias() : bases[part].data();
  rbm_.visible_field(part, hidden_, rows_, [&](const Tile& field) {
    draw(units, field, {betas, base}, key, visible_[part].counts, [&](const Drawn& drawn) {
      tap(drawn);
      visible_[part].dense.store(drawn.state, dither);
    });
  });
}

}  // namespace dbn
