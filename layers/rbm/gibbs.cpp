#include <dbn/layers/rbm/gibbs.hpp>

namespace dbn {
namespace {

void draw(const UnitBlock& units, const Tile& field, Gibbs::Key key, Counts counts,
          FunctionRef<void(const Drawn&)> tap, LeftMatrix& chains) {
  const ScratchTile mean(field), sample(field);
  units.mean(field, mean, counts);
  if (key) units.sample(field, mean, *key, sample, counts);
  const Tile& state = key ? sample : mean;
  tap({field, mean, state});
  chains.store(state);
}

}  // namespace

Gibbs::Gibbs(const Rbm& rbm, Precision precision)
    : rbm_(rbm), hidden_(precision), visible_(rbm.parts(), Signal{LeftMatrix(precision)}) {
  for (const Signal& signal : visible_) visible_list_.push_back(&signal);
}

void Gibbs::start(Index rows, Signals data) {
  rows_ = rows;
  hidden_.reshape(rows, rbm_.hidden_width());
  for (Index part = 0; part < rbm_.parts(); ++part) {
    visible_[part].dense.reshape(rows, rbm_.visible[part].units().width);
    if (!data.empty()) visible_[part].counts = data[part]->counts;
  }
}

void Gibbs::up(Signals visible, Key key, HiddenTap tap) {
  rbm_.hidden.field(visible, rows_, [&](const Tile& field) {
    draw(rbm_.hidden.units, field, key, {}, tap, hidden_);
  });
}

void Gibbs::down(Index part, Key key, VisibleTap tap) {
  if (key) key = *key / part;
  rbm_.visible_field(part, hidden_, rows_, [&](const Tile& field) {
    draw(rbm_.visible[part], field, key, visible_[part].counts, tap, visible_[part].dense);
  });
}

}  // namespace dbn
