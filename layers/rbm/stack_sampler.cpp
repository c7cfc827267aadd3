#include <dbn/layers/rbm/stack_sampler.hpp>

#include <algorithm>
#include <ranges>

#include <dbn/compute/tile_math.hpp>
#include <dbn/layers/rbm/partition.hpp>

namespace dbn {

StackSampler::StackSampler(const Stack& stack, std::vector<Index> tree, Clamps clamps)
    : stack_(stack), tree_(std::move(tree)), clamps_(std::move(clamps)) {
  Values values;
  for (const auto& [input, clamp] : clamps_) {
    values[input] = clamp.values;
    if (std::ranges::max(clamp.known.values) == 0) continue;
    clamped_.push_back(input);
    passes_up_ |= std::ranges::count(stack.graph()[tree_.back()].parents, input) == 0;
  }
  stack.up(values, tree_);
  for (const Index vertex : tree_) {
    const VisibleState start = stack.visible(vertex, values);
    Gibbs& gibbs = chains_.try_emplace(vertex, stack.rbm(vertex)).first->second;
    gibbs.start(start.rows(), bias_scales(start.signals()));
    if (vertex == tree_.back()) independent_biases_ = base_biases(stack.rbm(vertex), start);
    for (Index part = 0; part < std::ssize(start.signals()); ++part) {
      gibbs.visible(part) = *start.signals()[part];
      as_visible_[stack.graph()[vertex].parents[part]] = &gibbs.visible(part).dense;
    }
  }
}

void StackSampler::anneal(float share) {
  Gibbs& top = chains_.at(tree_.back());
  top.betas.assign(top.rows(), share);
  top.bases = independent_biases_;
  // A given class pulls at full strength while the rest anneals, or the chains would settle in any
  // class's mode before they felt it.
  label_pull_ = 1 / share;
}

void StackSampler::temper(float beta) {
  if (beta != 1) {
    const Vertex& hidden = stack_.graph()[tree_.back()];
    for (const Index parent : hidden.parents) require_temperable(stack_.graph()[parent]);
    require_temperable(hidden);
  }
  Gibbs& top = chains_.at(tree_.back());
  top.betas.assign(beta == 1 ? 0 : top.rows(), beta);
  top.bases.clear();
  for (const Buffer& bias : independent_biases_) top.bases.emplace_back(bias.size());
  label_pull_ = 1;
}

void StackSampler::step(RandomKey key) {
  advance(key, passes_up_, [](Index, const Drawn&) {});
}

void StackSampler::step(RandomKey key, Tap tap) { advance(key, true, tap); }

void StackSampler::advance(RandomKey key, bool to_inputs, Tap tap) {
  for (const Index vertex : tree_) {
    if (passes_up_ || vertex == tree_.back()) up(vertex, key / "up" / vertex);
  }
  for (const Index vertex : tree_ | std::views::reverse) {
    if (to_inputs || vertex == tree_.back()) down(vertex, key / "down" / vertex, tap);
  }
}

void StackSampler::up(Index vertex, RandomKey key) {
  LeftMatrix* above = vertex == tree_.back() ? nullptr : as_visible_.at(vertex);
  chains_.at(vertex).up(key, [&](const Drawn& hidden) {
    if (above != nullptr) above->store(hidden.state);
  });
}

void StackSampler::down(Index vertex, RandomKey key, Tap tap) {
  const std::vector<Index>& parents = stack_.graph()[vertex].parents;
  for (Index part = 0; part < std::ssize(parents); ++part) {
    const Index parent = parents[part];
    LeftMatrix* below = chains_.contains(parent) ? &chains_.at(parent).hidden() : nullptr;
    const Clamp* clamp = std::ranges::count(clamped_, parent) > 0 ? &clamps_.at(parent) : nullptr;
    chains_.at(vertex).down(part, key, [&](const Drawn& drawn) {
      if (clamp != nullptr) clamp->apply(drawn.state);
      if (clamp != nullptr && vertex == tree_.back() && stack_.graph()[parent].is_target()) {
        copy_scaled(drawn.state, label_pull_, drawn.state);
      }
      below != nullptr ? below->store(drawn.state) : tap(parent, drawn);
    });
  }
}

}  // namespace dbn
