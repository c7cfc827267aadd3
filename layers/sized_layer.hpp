#pragma once

#include <dbn/graph/layer.hpp>

namespace dbn {

/// A hidden layer with the keys `size`, `units`, `group_size` and `pretrain`.
class SizedLayer : public HiddenLayer {
 public:
  void declare(Options& options) override;
  std::vector<Vertex> place(const Site& site) const override;
  void pin(const Vertex& vertex, Node& entry) const override;

 protected:
  explicit SizedLayer(Index usual_size) : size_(usual_size) {}

 private:
  Index size_;
  Node units_ = Node::scalar("bernoulli");
  std::optional<Index> group_size_;
};

}  // namespace dbn
