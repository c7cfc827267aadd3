#include <dbn/layers/rbm/energy.hpp>

#include <dbn/compute/tile_math.hpp>
#include <dbn/layers/density/energy_terms.hpp>
#include <dbn/layers/rbm/label_posterior.hpp>

namespace dbn {

VisibleState::VisibleState(const Rbm& rbm, std::vector<const Tensor*> parts)
    : parts_(std::move(parts)), signals_(parts_.size()) {
  for (Index p = 0; p < rbm.parts(); ++p) {
    signals_[p].dense = LeftMatrix(rbm.visible_precision(p));
    signals_[p].hold(*parts_[p], rbm.visible[p].units());
    signal_list_.push_back(&signals_[p]);
  }
}

std::vector<double> visible_free_energy(const Rbm& rbm, const VisibleState& visible) {
  rbm.require_energy("free energy");
  std::vector<double> energies(visible.rows());
  for (Index p = 0; p < rbm.parts(); ++p) {
    if (p == rbm.label_part) continue;
    add_own_terms(rbm.visible[p], visible.part(p), visible.signals()[p]->counts, {}, energies);
  }
  if (rbm.label_part) {
    LabelPosterior posterior(rbm);
    posterior.infer(visible.signals(), visible.rows());
    for (Index r = 0; r < visible.rows(); ++r) energies[r] -= posterior.log_totals()[r];
    return energies;
  }
  RowTotals totals(rbm.hidden.units.tiling(visible.rows()));
  rbm.hidden.field(visible.signals(), visible.rows(), [&](const Tile& field) {
    rbm.hidden.units.add_log_normaliser(field, totals.of(field));
  });
  totals.add_to(energies, -1);
  return energies;
}

std::vector<double> hidden_free_energy(const Rbm& rbm, const Tensor& hidden, Counts counts) {
  rbm.require_energy("free energy");
  std::vector<double> energies(hidden.rows);
  add_own_terms(rbm.hidden.units, hidden, {}, counts, energies);
  Signal signal{LeftMatrix(rbm.hidden_precision())};
  signal.hold(hidden, rbm.hidden.units.units());
  for (Index p = 0; p < rbm.parts(); ++p) {
    RowTotals totals(rbm.visible[p].tiling(hidden.rows));
    rbm.visible_field(p, signal.dense, hidden.rows, [&](const Tile& field) {
      rbm.visible[p].add_log_normaliser(field, totals.of(field),
                                        p == rbm.count_part() ? counts : Counts());
    });
    totals.add_to(energies, -1);
  }
  return energies;
}

std::vector<double> untied_gap(const Rbm& rbm, const VisibleState& visible, const Tensor& hidden) {
  Signal signal{LeftMatrix(rbm.hidden_precision())};
  signal.hold(hidden, rbm.hidden.units.units());
  std::vector<double> gaps(hidden.rows);
  for (Index p = 0; p < rbm.parts(); ++p) {
    add_coupling(signal.times(rbm.generative[p].forward()), visible.part(p), 1, gaps);
    add_coupling(visible.signals()[p]->times(rbm.hidden.weights[p].forward()), hidden, -1, gaps);
  }
  return gaps;
}

}  // namespace dbn
