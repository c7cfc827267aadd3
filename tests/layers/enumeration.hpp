#pragma once

#include <dbn/layers/rbm/learning/contrastive.hpp>

#include "support/reference_net.hpp"

namespace dbn::test {

/// Every state of a block of discrete units.
inline std::vector<Vector> states_of(const Units& units) {
  const dbn_traits& traits = units.type.traits;
  std::vector<Vector> states{{}};
  for (Index at = 0, group = 0; at < units.width; ++group) {
    const Index width = units.groups.empty() ? 1 : units.groups[group + 1] - units.groups[group];
    const Index choices = units.groups.empty() ? traits.levels : width;
    std::vector<Vector> longer;
    for (const Vector& state : states) {
      for (Index choice = 0; choice < choices; ++choice) {
        Vector& next = longer.emplace_back(state);
        next.resize(at + width);
        if (units.groups.empty()) {
          next[at] = traits.lowest + choice * (traits.highest - traits.lowest) / (choices - 1);
        } else {
          next[at + choice] = 1;
        }
      }
    }
    states = longer;
    at += width;
  }
  return states;
}

/// One RBM of a model as a plain sum over states, for units whose own energy is 0.
class Enumerated {
 public:
  explicit Enumerated(const Model& model, std::size_t rbm = 0) : visible_states{{}} {
    const Graph& graph = model.graph();
    const Vertex& top = graph[graph.hidden().at(rbm)];
    Parameters parameters = widened(model.tensors(Stage::pretrained));
    hidden_states = states_of(top.units);
    hidden_bias = parameters[top.name + "/bias"];
    for (const Index parent : top.parents) {
      const std::string& name = graph[parent].name;
      append(weights, parameters[top.name + "/weights/" + name]);
      append(visible_bias, parameters[top.name + "/visible/" + name + "/bias"]);
      std::vector<Vector> longer;
      for (const Vector& state : visible_states) {
        for (const Vector& more : states_of(graph[parent].units))
          append(longer.emplace_back(state), more);
      }
      visible_states = longer;
    }
  }

  static void append(Vector& to, const Vector& more) {
    to.insert(to.end(), more.begin(), more.end());
  }

  /// exp(-E(v, h))
  double weight(const Vector& v, const Vector& h) const {
    double sum = std::inner_product(v.begin(), v.end(), visible_bias.begin(), 0.0) +
                 std::inner_product(h.begin(), h.end(), hidden_bias.begin(), 0.0);
    for (std::size_t i = 0; i < weights.size(); ++i)
      sum += v[i / h.size()] * weights[i] * h[i % h.size()];
    return std::exp(sum);
  }
  double weight(const Vector& v) const {
    double sum = 0;
    for (const Vector& h : hidden_states) sum += weight(v, h);
    return sum;
  }
  double partition() const {
    double sum = 0;
    for (const Vector& v : visible_states) sum += weight(v);
    return sum;
  }
  Vector hidden_mean(const Vector& v) const {
    return mean_of(hidden_states, [&](const Vector& h) { return weight(v, h); });
  }
  Vector visible_mean(const Vector& h) const {
    return mean_of(visible_states, [&](const Vector& v) { return weight(v, h); });
  }
  double log_likelihood(const std::vector<Vector>& rows) const {
    double sum = 0;
    for (const Vector& v : rows) sum += std::log(weight(v));
    return sum / rows.size() - std::log(partition());
  }

  std::vector<Vector> visible_states, hidden_states;
  Vector weights, visible_bias, hidden_bias;

 private:
  template <class Weight>
  static Vector mean_of(const std::vector<Vector>& states, Weight weight_of) {
    Vector mean(states.front().size());
    double total = 0;
    for (const Vector& state : states) {
      const double weight = weight_of(state);
      total += weight;
      for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += weight * state[i];
    }
    for (double& value : mean) value /= total;
    return mean;
  }
};

/// Each row's encoded inputs, side by side.
inline std::vector<Vector> visible_rows(const Model& model, const Data& data) {
  std::vector<Vector> rows(data.rows());
  for (const auto& [vertex, values] : encoded_inputs(model, data)) {
    for (Index r = 0; r < values.rows; ++r) {
      rows[r].insert(rows[r].end(), values.row(r).begin(), values.row(r).end());
    }
  }
  return rows;
}

/// The mean of the gradients that a learner follows while its tensors all but stand still.
template <class MakeLearner>
Tensors mean_step(const Model& model, Stage stage, const Data& data, Index updates,
                  MakeLearner make) {
  const Graph& graph = model.graph();
  const EncodedRows rows(graph.schema(), {&data, 1}, Observer::silent());
  const Tensors& start = model.tensors(stage);
  const EncodedTargets targets =
      graph.target_reader() ? encode_targets(graph.schema(), data) : EncodedTargets();
  Checkpoint none;
  const Monitor monitor{Observer::silent(), none};
  const Pretraining task{graph,          graph.hidden().back(), start,   rows,
                         Precision::f32, RandomKey(1),          monitor, &targets};
  const auto learner = make(task);
  constexpr float path = 0.01F;
  for (Index u = 0; u < updates; ++u) {
    const Step step{.rate = path / updates, .gradient_scale = 1.0F / rows.rows(), .number = u};
    learner->learn(row_range(0, rows.rows()), {step, task.key / u, false});
  }
  Tensors moved = learner->save(Saving::model);
  for (auto& [name, tensor] : moved) {
    for (std::size_t i = 0; i < tensor.values.size(); ++i) {
      tensor.values[i] = (tensor.values[i] - start.at(name).values[i]) / path;
    }
  }
  return moved;
}

/// The same for an RBM.
inline Model one_mean_step(const Model& model, const Data& data, PretrainSettings settings,
                           Index updates) {
  settings.learning.optimizer = Optimizer::sgd;
  std::optional<Feed> feed;
  return with_tensors(
      model, mean_step(model, Stage::pretrained, data, updates, [&](const Pretraining& task) {
        feed.emplace(task.graph, task.vertex, task.below, task.data, Precision::f32, 0);
        return std::make_unique<Contrastive>(task, settings, *feed, task.below);
      }));
}

/// The largest difference between one_mean_step() and the gradient of `objective`.
template <class Objective>
double distance_to_gradient(const Model& model, const Model& step, Objective objective) {
  Enumerated exact(model);
  const Enumerated found(step);
  double largest = 0;
  for (const auto member :
       {&Enumerated::weights, &Enumerated::visible_bias, &Enumerated::hidden_bias}) {
    for (std::size_t i = 0; i < (exact.*member).size(); ++i) {
      const double before = objective(exact);
      (exact.*member)[i] += 1e-6;
      largest =
          std::max(largest, std::abs((objective(exact) - before) / 1e-6 - (found.*member)[i]));
    }
  }
  return largest;
}

inline constexpr Index draws = 20'000;

/// Half the summed difference between the rows' frequencies and `weight_of`, normalised.
template <class Weight>
double variation(const std::vector<Vector>& rows, const std::vector<Vector>& states,
                 Weight weight_of) {
  std::map<Vector, double> seen;
  for (const Vector& row : rows) seen[row] += 1.0 / rows.size();
  double total = 0, distance = 0;
  for (const Vector& state : states) total += weight_of(state);
  for (const Vector& state : states)
    distance += std::abs(seen[state] - weight_of(state) / total) / 2;
  return distance;
}

inline std::vector<Vector> encoded(const Model& model, const Columns& columns) {
  Tensor values(std::ssize(std::get<0>(columns.values[0])), std::ssize(columns.values));
  for (Index c = 0; c < values.columns; ++c) {
    const Vector& column = std::get<0>(columns.values[c]);
    for (Index r = 0; r < values.rows; ++r) values(r, c) = column[r];
  }
  return visible_rows(model, data_of(values));
}

/// Three flags and a category that depend on one another.
inline Data tiny_table(Index rows) {
  Dice dice(5);
  Tensor values = dice.bits(rows, 4, 0.3);
  for (Index r = 0; r < rows; ++r) {
    if (dice.uniform() < 0.8) values(r, 1) = values(r, 0);
    values(r, 3) = dice.uniform() < 0.7 ? 2 * values(r, 2) : dice.between(0, 2);
  }
  return data_of(values);
}

/// An untrained RBM on tiny_table(). `hidden` holds the keys of its layer.
inline Description tiny_rbm(const std::string& hidden = "size: 3", const char* type = "rbm") {
  return Description::parse(fmt::format(R"(
precision: f32
layers:
  - {{name: flags, type: input, units: bernoulli, columns: [x1, x2, x3]}}
  - {{name: level, type: input, units: softmax}}
  - {{name: h, type: {}, from: [flags, level], {}}}
pretrain: {{epochs: 0}})",
                                        type, hidden));
}

}  // namespace dbn::test
