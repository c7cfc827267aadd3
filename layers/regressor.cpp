#include <cmath>
#include <cstring>

#include <dbn/graph/layer.hpp>

namespace dbn {
namespace {

// A head is never sampled, and its loss gives the gradient, so a mean is all that it needs.
UnitType linear_units() {
  const auto copy = [](const dbn_tile* tile, const float* field, float* mean) {
    std::memmove(mean, field, tile->rows * tile->stride * sizeof(float));
  };
  return {.table = {.name = "linear", .mean = copy, .onnx_mean = "mean = Identity(x)"}};
}

class Regressor : public HeadLayer {
 public:
  void declare(Options& /*options*/) override {}
  Task task() const override { return Task::regression; }

  std::vector<Vertex> place(const Site& site) const override {
    if (site.schema.task() != task()) return {};
    return {{name, {linear_units(), std::ssize(site.schema.target().means)}}};
  }

  // Half the squared error, over the targets that the row has.
  float loss(const Tile& output, Index r, const EncodedTargets& targets, Index row,
             float /*label_smoothing*/, float* gradient) const override {
    float loss = 0;
    for (Index c = 0; c < output.columns; ++c) {
      const float wanted = targets.values(row, output.first_column + c);
      gradient[c] = std::isnan(wanted) ? 0 : output.row(r)[c] - wanted;
      loss += gradient[c] * gradient[c] / 2;
    }
    return loss;
  }
};

[[maybe_unused]] const bool regressor_registered =
    register_layer_kind<Regressor>("regressor", "One linear output for each target.");

}  // namespace
}  // namespace dbn
