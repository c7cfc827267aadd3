#include <dbn/layers/rbm/partition.hpp>

#include <cmath>

#include <dbn/compute/tile_math.hpp>
#include <dbn/layers/rbm/label_posterior.hpp>
#include <dbn/layers/rbm/moments.hpp>
#include <dbn/layers/rbm/states.hpp>

namespace dbn {
namespace {

// The states of some blocks of units, side by side, by number.
class StateSpace {
 public:
  void add(const Units& units, bool fixed = false) {
    blocks_.push_back({fixed ? std::vector<Variable>() : variables_of(units), units.width});
    if (blocks_.back().variables.empty() && !fixed) size = HUGE_VAL;
    for (const Variable& variable : blocks_.back().variables) size *= variable.states;
  }

  std::vector<Tensor> states(Index first, Index count) const {
    std::vector<Tensor> tensors;
    tensors.reserve(blocks_.size());
    for (const Block& block : blocks_) tensors.emplace_back(count, block.width);
    for (Index r = 0; r < count; ++r) {
      Index rest = first + r;
      for (std::size_t b = 0; b < blocks_.size(); ++b) {
        for (const Variable& variable : blocks_[b].variables) {
          for (Index c = 0; c < variable.width; ++c)
            tensors[b](r, variable.first + c) = variable.value(rest % variable.states, c);
          rest /= variable.states;
        }
      }
    }
    return tensors;
  }

  double size = 1;

 private:
  struct Block {
    std::vector<Variable> variables;
    Index width;
  };
  std::vector<Block> blocks_;
};

Tile single_row(Buffer& values, const UnitBlock& units) {
  return {values.data(), 1, units.units().width, std::ssize(values)};
}

}  // namespace

std::optional<double> exact_log_z(const Rbm& rbm, float count, double most_work) {
  StateSpace visible, hidden;
  hidden.add(rbm.hidden.units.units());
  Index visible_width = 0;
  for (Index p = 0; p < rbm.parts(); ++p) {
    visible.add(rbm.visible[p].units(), p == rbm.label_part);  // free energy sums the label out
    visible_width += rbm.visible[p].units().width;
  }
  constexpr Index unit_cost = 100;  // of a log-normaliser, in multiply-adds
  const double by_hidden = hidden.size * visible_width * (rbm.hidden_width() + unit_cost);
  const double by_visible = visible.size * rbm.hidden_width() * (visible_width + unit_cost);
  if (std::min(by_hidden, by_visible) > most_work) return std::nullopt;

  const StateSpace& space = by_hidden <= by_visible ? hidden : visible;
  const auto size = static_cast<Index>(space.size);
  const Index step = divide_up(Index{1} << 20, visible_width + rbm.hidden_width());
  std::vector<double> sums;
  for (Index first = 0; first < size; first += step) {
    const std::vector<Tensor> states = space.states(first, std::min(step, size - first));
    const std::vector<float> counts(rbm.count_part() ? states[0].rows : 0, count);
    std::vector<const Tensor*> parts;
    parts.reserve(states.size());
    for (const Tensor& part : states) parts.push_back(&part);
    std::vector<double> logs = &space == &hidden ? hidden_free_energy(rbm, states[0], counts)
                                                 : visible_free_energy(rbm, {rbm, parts});
    for (double& value : logs) value = -value;
    sums.push_back(log_sum_exp(logs));
  }
  return log_sum_exp(sums);
}

// A unit without own parameters knows the bias for a mean; one more row at its zero-field mean
// keeps that finite. Others, such as Gaussians, get their mean field.
std::vector<Buffer> base_biases(const Rbm& rbm, const VisibleState& typical) {
  Gibbs gibbs(rbm);
  gibbs.start(typical.rows(), bias_scales(typical.signals()));
  gibbs.up(typical.signals(), {}, [](const Drawn&) {});
  std::vector<Buffer> bases;
  for (Index p = 0; p < rbm.parts(); ++p) {
    const UnitBlock& block = rbm.visible[p];
    const Index width = block.units().width;
    Buffer& base = bases.emplace_back(round_up(width, line_floats));
    Tensor values = typical.part(p);
    Moments moments(width);
    if (block.has_parameters()) {
      gibbs.down(p, {}, [&](const Drawn& drawn) { write_block(drawn.field, values); });
    } else {
      const float count = 1;
      block.mean(single_row(base, block), single_row(base, block),
                 p == rbm.count_part() ? Counts(&count, 1) : Counts());
      moments.add(single_row(base, block));
    }
    moments.add(values);
    Tensors fitted;
    block.units().start(moments.means(), moments.variances(), "", fitted);
    std::ranges::copy(block.has_parameters() ? moments.means() : fitted.at("bias").values,
                      base.begin());
  }
  return bases;
}

Annealer::Annealer(const Rbm& rbm, const VisibleState& typical, Index temperatures)
    : rbm_(rbm), temperatures_(temperatures), gibbs_(rbm) {
  bias_gaps_ = gibbs_.bases = base_biases(rbm, typical);
  for (Index p = 0; p < rbm.parts(); ++p) {
    for (Index c = 0; c < rbm.visible[p].units().width; ++c)
      bias_gaps_[p][c] = rbm.visible[p].bias()[c] - bias_gaps_[p][c];
  }
}

std::vector<double> Annealer::log_z_of_base(Counts counts) const {
  double fixed = 0, per_count = 0;
  Buffer zeros(round_up(rbm_.hidden_width(), line_floats));
  rbm_.hidden.units.add_log_normaliser(single_row(zeros, rbm_.hidden.units), &fixed);
  for (Index p = 0; p < rbm_.parts(); ++p) {
    Buffer base = gibbs_.bases[p];
    const float one = 1;
    const bool counted = p == rbm_.count_part();
    rbm_.visible[p].add_log_normaliser(single_row(base, rbm_.visible[p]),
                                       counted ? &per_count : &fixed,
                                       counted ? Counts(&one, 1) : Counts());
  }
  std::vector<double> logs(gibbs_.rows(), fixed);
  for (std::size_t r = 0; r < counts.size(); ++r) logs[r] += counts[r] * per_count;
  return logs;
}

// With x the hidden field, a step from beta to beta' gains
//   (beta' - beta) gap.v + A(beta' x) - A(beta x),  and then moves v by a Gibbs step at beta'.
std::vector<double> Annealer::anneal(bool rising, RandomKey key) {
  const Index rows = gibbs_.rows();
  const double stride = (rising ? 1.0 : -1.0) / temperatures_;
  const UnitBlock& hidden = rbm_.hidden.units;
  RowTotals gained(hidden.tiling(rows)), lost = gained;
  for (Index step = 1; step <= temperatures_; ++step) {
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

void Annealer::start(Index chains, Counts counts, float beta) {
  gibbs_.start(chains, counts);
  gibbs_.betas.assign(chains, beta);
  linear_.clear();
  for (const UnitBlock& part : rbm_.visible) linear_.emplace_back(part.tiling(chains));
}

void Annealer::note_visible(Index part, const Tile& state) {
  add_row_dots(state, bias_gaps_[part].data(), 1, linear_[part].of(state));
}

std::vector<double> Annealer::forward(Index chains, Counts counts, RandomKey key) {
  start(chains, counts, 0);
  for (Index p = 0; p < rbm_.parts(); ++p) {
    gibbs_.down(p, key / "start", [&](const Drawn& drawn) { note_visible(p, drawn.state); });
  }
  std::vector<double> logs = log_z_of_base(counts);
  std::ranges::transform(anneal(true, key), logs, logs.begin(), std::plus());
  return logs;
}

std::vector<double> Annealer::reverse(const VisibleState& from, RandomKey key) {
  const Counts counts = bias_scales(from.signals());
  start(from.rows(), counts, 1);
  for (Index p = 0; p < rbm_.parts(); ++p) {
    for_each_tile(rbm_.visible[p].tiling(from.rows()), 0, [&](const Tile& tile) {
      read_block(from.part(p), tile);
      gibbs_.visible(p).dense.store(tile);
      note_visible(p, tile);
    });
  }
  std::vector<double> logs = log_z_of_base(counts);
  std::ranges::transform(anneal(false, key), logs, logs.begin(), std::minus());
  return logs;
}

}  // namespace dbn
