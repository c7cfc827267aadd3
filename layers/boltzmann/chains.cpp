#include <dbn/layers/boltzmann/chains.hpp>

#include <algorithm>

#include <dbn/layers/density/energy_terms.hpp>

namespace dbn {

Chains::Chains(const Machine& machine) : machine_(machine) {
  for (const auto& entry : machine.blocks) operands_.emplace(entry.first, machine.precision);
}

void Chains::set(Index vertex, const Tensor& values) {
  const Units& units = machine_.graph[vertex].units;
  Tensor& state = states_[vertex];
  state.rows = rows_;
  state.columns = units.width;
  state.values.assign(rows_ * units.width, 0);
  std::copy_n(values.values.begin(), std::min(values.values.size(), state.values.size()),
              state.values.begin());
  LeftMatrix& operand = operands_.at(vertex);
  operand.reshape(rows_, units.width);
  for_each_tile(units.tiling(rows_), 0, [&](const Tile& tile) {
    read_block(state, tile);
    operand.store(tile);
  });
}

void Chains::start(Index rows, const Values& values) {
  rows_ = rows;
  free_.clear();
  partial_.clear();
  const Tensor zeros;
  for (const auto& entry : machine_.blocks) {
    set(entry.first, values.contains(entry.first) ? values.at(entry.first) : zeros);
    free_.push_back(entry.first);
  }
}

void Chains::hold(Clamps clamps) {
  Values values;
  for (const auto& [vertex, clamp] : clamps) values[vertex] = clamp.values;
  start(values.begin()->second.rows, values);
  for (auto& [vertex, clamp] : clamps) {
    if (std::ranges::count(clamp.known.values, 0.0F) == 0) {
      std::erase(free_, vertex);
    } else if (std::ranges::max(clamp.known.values) > 0) {
      partial_[vertex] = std::move(clamp);
    }
  }
  for (const Index vertex : free_) {
    const std::vector<Term> held = terms(vertex, false);
    if (held.empty()) continue;
    TileStore& store = held_fields_[vertex];
    store.reshape(rows_, states_.at(vertex).columns);
    multiply(machine_.blocks.at(vertex).tiling(rows_), held,
             [&](const Tile& tile) { copy_scaled(tile, 1, store.at(tile)); });
  }
}

bool Chains::is_free(Index vertex) const { return std::ranges::count(free_, vertex) > 0; }

void Chains::temper(float beta, std::map<Index, Buffer> bases) {
  betas_.assign(beta == 1 ? 0 : rows_, beta);
  bases_ = std::move(bases);
}

void Chains::temper_couplings(std::vector<float> betas) {
  betas_ = std::move(betas);
  for (const auto& [vertex, block] : machine_.blocks) {
    const float* bias = block.units.bias();
    bases_[vertex].assign(bias, bias + round_up(block.units.units().width, line_floats));
  }
}

Tempering Chains::tempering(Index vertex) const {
  return {betas_, bases_.contains(vertex) ? bases_.at(vertex).data() : nullptr};
}

std::vector<Term> Chains::terms(Index vertex, bool free) const {
  std::vector<Term> found;
  for (const Machine::Edge& edge : machine_.edges) {
    if (edge.to == vertex && is_free(edge.from) == free) {
      found.emplace_back(operands_.at(edge.from), edge.weights.forward());
    } else if (edge.from == vertex && is_free(edge.to) == free) {
      found.emplace_back(operands_.at(edge.to), edge.weights.backward());
    }
  }
  return found;
}

void Chains::field(Index vertex, TileFunction take) const {
  const Machine::Block& block = machine_.blocks.at(vertex);
  std::vector<Term> live = terms(vertex, true);
  const std::vector<Term> held = terms(vertex, false);
  TileStore* kept = is_free(vertex) && !held.empty() ? &held_fields_.at(vertex) : nullptr;
  if (kept == nullptr) live.insert(live.end(), held.begin(), held.end());
  multiply(block.tiling(rows_), live, [&](const Tile& tile) {
    if (kept != nullptr) add_rows(kept->at(tile), {}, tile);
    add_bias(tile, block.units.bias());
    take(tile);
  });
}

void Chains::update(Index vertex, DrawKey key, DrawTap tap) {
  const Machine::Block& block = machine_.blocks.at(vertex);
  const Clamp* clamp = partial_.contains(vertex) ? &partial_.at(vertex) : nullptr;
  Tensor& states = states_.at(vertex);
  LeftMatrix& operand = operands_.at(vertex);
  const auto keep = [&](const Drawn& drawn) {
    if (clamp != nullptr) {
      clamp->apply(drawn.mean);
      clamp->apply(drawn.state);
    }
    write_block(drawn.state, states);
    operand.store(drawn.state);
    tap(drawn);
  };
  if (key) key = *key / vertex;
  field(vertex, [&](const Tile& tile) {
    if (!block.lateral) return draw(block.units, tile, tempering(vertex), key, {}, keep);
    const ScratchTile state(tile);
    read_block(states, state);
    block.lateral->sweep(tile, state, clamp != nullptr ? &clamp->known : nullptr, tempering(vertex),
                         key, keep);
  });
}

void Chains::sweep(DrawKey key, Tap tap) {
  for (const std::vector<Index>* vertices : {&machine_.inner, &machine_.outer}) {
    for (const Index vertex : *vertices) {
      if (is_free(vertex)) update(vertex, key, [&](const Drawn& drawn) { tap(vertex, drawn); });
    }
  }
}

void Chains::settle(Index most, DrawKey key, Tap tap) {
  if (!machine_.couples(free_)) {
    most = 1;
    key.reset();
  }
  // Hidden vertices go first, since free inputs start at a fair guess and they do not.
  std::vector<Index> order = free_;
  std::ranges::stable_partition(order, [&](Index vertex) { return !machine_.graph[vertex].block; });
  for (Index step = 1; step <= most; ++step) {
    for (const Index vertex : order) {
      update(vertex, key ? DrawKey(*key / step) : key, [&](const Drawn& drawn) {
        if (step == most) tap(vertex, drawn);
      });
    }
  }
}

void Chains::add_couplings(std::span<const Index> vertices, double scale,
                           std::span<double> totals) const {
  for (const Machine::Edge& edge : machine_.edges) {
    if (std::ranges::count(vertices, edge.from) == 0 || std::ranges::count(vertices, edge.to) == 0)
      continue;
    add_coupling({operands_.at(edge.from), edge.weights.forward()}, states_.at(edge.to),
                 edge.from == edge.to ? scale / 2 : scale, totals);
  }
}

}  // namespace dbn
