#include <dbn/layers/rbm/partition.hpp>

#include <cmath>

#include <dbn/compute/tile_math.hpp>
#include <dbn/layers/density/independent.hpp>
#include <dbn/layers/density/states.hpp>

namespace dbn {
namespace {

// The cheaper side to sum over.
struct ExactSum {
  StateSpace space;
  bool over_hidden = false;
  double work = 0;
  Index width = 0;

  explicit ExactSum(const Rbm& rbm) {
    StateSpace visible, hidden;
    hidden.add(rbm.hidden.units.units());
    for (Index p = 0; p < rbm.parts(); ++p) {
      visible.add(rbm.visible[p].units(), p == rbm.label_part);  // free energy sums the label out
      width += rbm.visible[p].units().width;
    }
    const double by_hidden = hidden.work(width * (rbm.hidden_width() + log_normaliser_cost));
    const double by_visible = visible.work(rbm.hidden_width() * (width + log_normaliser_cost));
    over_hidden = by_hidden <= by_visible;
    space = over_hidden ? hidden : visible;
    work = std::min(by_hidden, by_visible);
    width += rbm.hidden_width();
  }
};

}  // namespace

double exact_log_z_work(const Rbm& rbm) { return ExactSum(rbm).work; }

double exact_log_z(const Rbm& rbm, float count) {
  const ExactSum sum(rbm);
  return sum.space.log_sum(sum.width, [&](const std::vector<Tensor>& states) {
    const std::vector<float> counts(rbm.count_part() ? states[0].rows : 0, count);
    std::vector<const Tensor*> parts;
    parts.reserve(states.size());
    for (const Tensor& part : states) parts.push_back(&part);
    return sum.over_hidden ? hidden_free_energy(rbm, states[0], counts)
                           : visible_free_energy(rbm, {rbm, parts});
  });
}

std::vector<Buffer> base_biases(const Rbm& rbm, const VisibleState& typical) {
  Gibbs gibbs(rbm);
  gibbs.start(typical.rows(), bias_scales(typical.signals()));
  gibbs.up(typical.signals(), {}, [](const Drawn&) {});
  std::vector<Buffer> bases;
  bases.reserve(rbm.parts());
  for (Index p = 0; p < rbm.parts(); ++p) {
    bases.push_back(independent_bias(rbm.visible[p], typical.part(p), [&](TileFunction take) {
      gibbs.down(p, {}, [&](const Drawn& drawn) { take(drawn.field); });
    }));
  }
  return bases;
}

RbmAnnealing::RbmAnnealing(const Rbm& rbm, const VisibleState& typical, Index temperatures,
                           Observer& observer)
    : rbm_(rbm), temperatures_(temperatures), observer_(observer), gibbs_(rbm) {
  bias_gaps_ = gibbs_.bases = base_biases(rbm, typical);
  for (Index p = 0; p < rbm.parts(); ++p) {
    for (Index c = 0; c < rbm.visible[p].units().width; ++c)
      bias_gaps_[p][c] = rbm.visible[p].bias()[c] - bias_gaps_[p][c];
  }
}

std::vector<double> RbmAnnealing::log_z_of_base() const {
  double fixed = independent_log_z(rbm_.hidden.units, {}), per_count = 0;
  for (Index p = 0; p < rbm_.parts(); ++p) {
    (p == rbm_.count_part() ? per_count : fixed) +=
        independent_log_z(rbm_.visible[p], gibbs_.bases[p]);
  }
  const Counts counts = bias_scales(gibbs_.signals());
  std::vector<double> logs(gibbs_.rows(), fixed);
  for (std::size_t r = 0; r < counts.size(); ++r) logs[r] += counts[r] * per_count;
  return logs;
}

// With x the hidden field, a step from beta to beta' gains
//   (beta' - beta) gap.v + A(beta' x) - A(beta x),  and then moves v by a Gibbs step at beta'.
std::vector<double> RbmAnnealing::anneal(bool rising, RandomKey key) {
  const Index rows = gibbs_.rows();
  const double stride = (rising ? 1.0 : -1.0) / temperatures_;
  const UnitBlock& hidden = rbm_.hidden.units;
  RowTotals gained(hidden.tiling(rows)), lost = gained;
  for (Index step = 1; step <= temperatures_; ++step) {
    observer_.stop_if_requested();
    const float before = gibbs_.betas.front();
    gibbs_.betas.assign(rows, (rising ? 0 : 1) + step * stride);
    gibbs_.up(key / "up" / step, [&](const Drawn& drawn) {
      copy_scaled(drawn.field, gibbs_.betas.front(), drawn.mean);
      hidden.add_log_normaliser(drawn.mean, gained.of(drawn.mean));
      copy_scaled(drawn.field, before, drawn.mean);
      hidden.add_log_normaliser(drawn.mean, lost.of(drawn.mean));
    });
    for (Index p = 0; p < rbm_.parts() && step < temperatures_; ++p) {
      gibbs_.down(p, key / "down" / step,
                  [&](const Drawn& drawn) { note_visible(p, drawn.state); });
    }
  }
  std::vector<double> weights(rows);
  gained.add_to(weights);
  lost.add_to(weights, -1);
  for (const RowTotals& totals : linear_) totals.add_to(weights, stride);
  return weights;
}

void RbmAnnealing::start(Index chains, Counts counts, float beta) {
  gibbs_.start(chains, counts);
  gibbs_.betas.assign(chains, beta);
  linear_.clear();
  for (const UnitBlock& part : rbm_.visible) linear_.emplace_back(part.tiling(chains));
}

void RbmAnnealing::note_visible(Index part, const Tile& state) {
  add_row_dots(state, bias_gaps_[part].data(), 1, linear_[part].of(state));
}

std::vector<double> RbmAnnealing::forward(Index chains, Counts counts, RandomKey key) {
  start(chains, counts, 0);
  for (Index p = 0; p < rbm_.parts(); ++p) {
    gibbs_.down(p, key / "start", [&](const Drawn& drawn) { note_visible(p, drawn.state); });
  }
  std::vector<double> logs = log_z_of_base();
  std::ranges::transform(anneal(true, key), logs, logs.begin(), std::plus());
  return logs;
}

std::vector<double> RbmAnnealing::reverse(const VisibleState& from, RandomKey key) {
  start(from.rows(), bias_scales(from.signals()), 1);
  for (Index p = 0; p < rbm_.parts(); ++p) {
    for_each_tile(rbm_.visible[p].tiling(from.rows()), 0, [&](const Tile& tile) {
      read_block(from.part(p), tile);
      gibbs_.visible(p).dense.store(tile);
      note_visible(p, tile);
    });
  }
  std::vector<double> logs = log_z_of_base();
  std::ranges::transform(anneal(false, key), logs, logs.begin(), std::minus());
  return logs;
}

}  // namespace dbn
