#pragma once

#include "enumeration.hpp"

namespace dbn::test {

/// The state of every input and hidden vertex, by name.
using Joint = std::map<std::string, Vector>;

/// A whole graph as a plain sum over states, in f64 and from the tensors' names alone.
class JointStates {
 public:
  JointStates(const Model& model, Stage stage)
      : parameters(widened(model.tensors(stage))), graph_(model.graph()) {
    for (const Index at : graph_.ancestry(graph_.hidden())) {
      std::vector<Joint> longer;
      for (const Joint& state : states) {
        for (const Vector& own : states_of(graph_[at].units))
          longer.emplace_back(state)[graph_[at].name] = own;
      }
      states = longer;
    }
    for (const auto& entry : by_inputs([](const Joint&) { return 1.0; }))
      visible_states.push_back(entry.first);
  }

  double linear(const std::string& name, const Vector& state) const {
    const auto found = parameters.find(name);
    return found == parameters.end()
               ? 0
               : std::inner_product(state.begin(), state.end(), found->second.begin(), 0.0);
  }
  double bilinear(const std::string& name, const Vector& left, const Vector& right) const {
    const auto found = parameters.find(name);
    double sum = 0;
    for (std::size_t i = 0; found != parameters.end() && i < found->second.size(); ++i) {
      sum += left[i / right.size()] * found->second[i] * right[i % right.size()];
    }
    return sum;
  }

  /// exp(-E) of a Boltzmann machine whose biases and couplings are divided by `temperature`.
  double machine_weight(const Joint& state, double temperature = 1) const {
    double sum = 0, ways = 1;
    for (const auto& [name, own] : state) {
      sum += linear(name + "/bias", own);
      for (const auto& [other, theirs] : state) {
        sum += linear(fmt::format("{}/visible/{}/bias", other, name), own);
        sum += bilinear(fmt::format("{}/weights/{}", other, name), own, theirs);
        sum += bilinear(fmt::format("h/lateral/{}/{}", name, other), own, theirs) /
               (name == other ? 2 : 1);
      }
      const UnitType& type = graph_[graph_.find(name)].units.type;
      if (type.name() != "binomial") continue;
      const double n = type.options[0];
      for (const double k : own)
        ways *= std::tgamma(n + 1) / std::tgamma(k + 1) / std::tgamma(n - k + 1);
    }
    return ways * std::exp(sum / temperature);
  }

  /// The normalised sum of `weight` for each state of the inputs, side by side.
  template <class Weight>
  std::map<Vector, double> by_inputs(Weight weight, double* total = nullptr) const {
    std::map<Vector, double> sums;
    double all = 0;
    for (const Joint& state : states) {
      Vector visible;
      for (const Index input : graph_.inputs())
        Enumerated::append(visible, state.at(graph_[input].name));
      const double own = weight(state);
      sums[visible] += own;
      all += own;
    }
    for (auto& entry : sums) entry.second /= all;
    if (total != nullptr) *total = all;
    return sums;
  }

  std::map<Vector, double> machine_distribution(double temperature = 1, double* z = nullptr) const {
    return by_inputs([&](const Joint& state) { return machine_weight(state, temperature); }, z);
  }

  Parameters parameters;
  std::vector<Joint> states{{}};
  std::vector<Vector> visible_states;

 private:
  const Graph& graph_;
};

inline double mean_log(const std::map<Vector, double>& distribution,
                       const std::vector<Vector>& rows) {
  double sum = 0;
  for (const Vector& row : rows) sum += std::log(distribution.at(row));
  return sum / rows.size();
}

inline double variation(const std::vector<Vector>& rows, const JointStates& exact,
                        const std::map<Vector, double>& distribution) {
  return variation(rows, exact.visible_states, [&](const Vector& v) { return distribution.at(v); });
}

}  // namespace dbn::test
