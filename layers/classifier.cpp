#include <algorithm>
#include <cmath>

#include <dbn/graph/layer.hpp>

namespace dbn {
namespace {

class Classifier : public HeadLayer {
 public:
  void declare(Options& /*options*/) override {}
  Task task() const override { return Task::classification; }

  std::vector<Vertex> place(const Site& site) const override {
    if (site.schema.task() != task()) return {};
    const Index classes = std::ssize(site.schema.target().classes);
    return {{name, {site.library.load(Node::scalar("softmax")), classes, {0, classes}}}};
  }

  // Cross-entropy against  t = (1 - smoothing) one-hot + smoothing / classes.  Gradient: p - t.
  float loss(const Tile& output, Index r, const EncodedTargets& targets, Index row, float smoothing,
             float* gradient) const override {
    float loss = 0;
    for (Index c = 0; c < output.columns; ++c) {
      const float p = output.row(r)[c];
      const float t = smoothing / output.columns + (c == targets.classes[row] ? 1 - smoothing : 0);
      gradient[c] = p - t;
      if (t > 0) loss -= t * std::log(std::max(p, 1e-37F));
    }
    return loss;
  }
};

[[maybe_unused]] const bool classifier_registered =
    register_layer_kind<Classifier>("classifier", "A softmax over the target's classes.");

}  // namespace
}  // namespace dbn
