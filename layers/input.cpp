#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include <dbn/base/words.hpp>
#include <dbn/graph/layer.hpp>

namespace dbn {
namespace {

Domain domain_of(const dbn_traits& traits) {
  if (traits.support == DBN_ONE_HOT) return {Domain::Kind::one_hot};
  if (traits.support == DBN_COUNTS) return {Domain::Kind::counts};
  if (std::isfinite(traits.lowest) && std::isfinite(traits.highest)) {
    return {Domain::Kind::bounded, traits.lowest, traits.highest, traits.levels};
  }
  return {traits.lowest >= 0 ? Domain::Kind::non_negative : Domain::Kind::real};
}

// Stored models rely on this choice.
const char* usual_units(const Domain& domain) {
  switch (domain.kind) {
    case Domain::Kind::bounded:
      return "bernoulli";
    case Domain::Kind::one_hot:
      return "softmax";
    case Domain::Kind::counts:
      return "replicated-softmax";
    case Domain::Kind::real:
    case Domain::Kind::non_negative:
      break;
  }
  return "gaussian";
}

class Input : public InputLayer {
 public:
  void declare(Options& options) override {
    options.add("units", units_, "a name, or {type: NAME, OPTION: VALUE}",
                "The unit type. By default numbers, flags and categories each get their own.");
    options.add("columns", columns_, "Names or patterns. By default all that are left.");
    options.choice("scale", scale_, {"auto", "none", "standard", "range"},
                   "How numbers are scaled: to suit the units, not at all, to mean 0 and variance "
                   "1, or by their least and greatest value.");
    options.add("shape", shape_, {1, 1e9}, "The height and width of a row that is an image.");
  }

  std::vector<Index> shape() const override { return shape_; }

  std::optional<InputRequest> request(const UnitLibrary& library) const override {
    InputRequest request{.name = name, .columns = columns_, .scale = scale_, .where = where};
    if (has_units()) {
      const UnitType type = library.load(units_);
      request.domain = domain_of(type.traits);
      request.units = type.name();
    }
    return request;
  }

  std::vector<Vertex> place(const Site& site) const override {
    std::vector<Vertex> vertices;
    for (Index b = 0; b < std::ssize(site.schema.blocks()); ++b) {
      const InputBlock& block = site.schema.blocks()[b];
      if (block.request != name) continue;
      const UnitType type =
          site.library.load(has_units() ? units_ : Node::scalar(usual_units(block.domain)));
      if (domain_of(type.traits).kind != block.domain.kind && has_units()) {
        where.fail(fmt::format("{} units do not suit the stored columns", type.name()));
      }
      check_shape(block.width);
      Units units{type, block.width, block.groups};
      if (type.counts()) units.groups = {0, block.width};
      vertices.push_back({.name = block.name, .units = std::move(units), .block = b});
    }
    return vertices;
  }

  void pin(const Vertex& vertex, Node& entry) const override {
    if (has_units()) entry.set("units", vertex.units.type.to_node());
  }

 private:
  bool has_units() const { return units_.kind != Node::Kind::null; }

  void check_shape(Index width) const {
    const double values = std::accumulate(shape_.begin(), shape_.end(), 1.0, std::multiplies());
    if (shape_.empty() || values == width) return;
    where.fail(fmt::format("the shape of {} has {} values, but the data gives it {}", quote(name),
                           values, count_of(width, "column")));
  }

  Node units_;
  std::vector<std::string> columns_;
  Scaling scale_ = Scaling::automatic;
  std::vector<Index> shape_;
};

[[maybe_unused]] const bool input_registered = register_layer_kind<Input>(
    "input", "Columns of the data. A description without one gets one that takes them all.");

}  // namespace
}  // namespace dbn
