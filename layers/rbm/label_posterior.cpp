#include <dbn/layers/rbm/label_posterior.hpp>

#include <algorithm>
#include <cmath>

#include <dbn/compute/tile_math.hpp>
#include <dbn/layers/density/states.hpp>

namespace dbn {

LabelPosterior::LabelPosterior(const Rbm& rbm)
    : rbm_(rbm), part_(*rbm.label_part), label_weights_(rbm.visible[part_].units().width) {
  rbm.require_energy("an rbm that reads the target");
}

void LabelPosterior::field_with(Index label, const Tile& field) {
  copy_scaled(fields_.at(field), 1, field);
  add_bias(field, label_weights_[label].data());
}

void LabelPosterior::infer(Signals visible, Index rows) {
  const Index classes = std::ssize(label_weights_);
  for (Index y = 0; y < classes; ++y) rbm_.hidden.weights[part_].copy_row(y, label_weights_[y]);
  const Signal no_label{.sparse = SparseMatrix{classes, std::vector<Index>(rows + 1)}};
  std::vector<const Signal*> signals(visible.begin(), visible.end());
  signals[part_] = &no_label;

  const UnitBlock& hidden = rbm_.hidden.units;
  std::vector<RowTotals> totals(classes, RowTotals(hidden.tiling(rows)));
  fields_.reshape(rows, rbm_.hidden_width());
  rbm_.hidden.field(signals, rows, [&](const Tile& field) {
    copy_scaled(field, 1, fields_.at(field));
    for (Index y = 0; y < classes; ++y) {
      field_with(y, field);
      hidden.add_log_normaliser(field, totals[y].of(field));
    }
  });

  std::vector<double> by_class(classes * rows), scores(classes);
  for (Index y = 0; y < classes; ++y) totals[y].add_to(std::span(by_class).subspan(y * rows, rows));
  probabilities_ = Tensor(rows, classes);
  log_totals_.resize(rows);
  for (Index r = 0; r < rows; ++r) {
    for (Index y = 0; y < classes; ++y)
      scores[y] = by_class[y * rows + r] + rbm_.visible[part_].bias()[y];
    log_totals_[r] = log_sum_exp(scores);
    for (Index y = 0; y < classes; ++y) probabilities_(r, y) = std::exp(scores[y] - log_totals_[r]);
  }
}

}  // namespace dbn
