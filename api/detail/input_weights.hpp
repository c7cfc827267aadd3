#pragma once

#include <string>
#include <vector>

#include <dbn/model.hpp>

namespace dbn::detail {

/// How hard the data's columns, and the levels of its categories, pull at the units of a pretrained
/// layer. It must not outlive the model.
class InputWeights {
 public:
  /// Of the layer's parents, `inputs` count. `given` replaces the names of their columns, in order.
  InputWeights(const Model& model, const Vertex& layer, std::span<const Index> inputs,
               const std::vector<std::string>& given);

  const std::vector<std::string>& names() const { return names_; }
  /// For each name, its weight. That of a level or a count is taken against the mean weight of its
  /// group, and a count weighs a little more for being common.
  std::vector<float> pulls(Index unit) const;

 private:
  /// Inputs that share a total.
  struct Group {
    Index first;
    std::vector<float> shares;
    bool counts;
  };

  void add_columns(const Schema& schema, Index block, const std::vector<std::string>& columns);
  void add_counts(const Tensor& bias);

  std::vector<std::string> names_;
  std::vector<std::span<const float>> weights_;
  std::vector<Group> groups_;
};

}  // namespace dbn::detail
