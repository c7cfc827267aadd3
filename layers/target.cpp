#include <dbn/graph/layer.hpp>

namespace dbn {
namespace {

class TargetInput : public InputLayer {
 public:
  void declare(Options& /*options*/) override {}
  Task task() const override { return Task::classification; }
  std::optional<InputRequest> request(const UnitLibrary& /*library*/) const override { return {}; }

  std::vector<Vertex> place(const Site& site) const override {
    const Index classes = std::ssize(site.schema.target().classes);
    if (classes == 0) where.fail("this layer needs a target of classes");
    return {
        {name, {site.library.load(Node::scalar("softmax")), classes, {0, classes}}, target_block}};
  }
};

[[maybe_unused]] const bool target_registered =
    register_layer_kind<TargetInput>("target",
                                     "The target's class, as a softmax parent of an `rbm`. Outside "
                                     "pretraining it counts as unknown.");

}  // namespace
}  // namespace dbn
