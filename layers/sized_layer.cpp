#include <dbn/layers/sized_layer.hpp>

#include <fmt/format.h>

namespace dbn {

void SizedLayer::declare(Options& options) {
  options.add("size", size_, {1, 1e6}, "The number of hidden units.");
  options.add("units", units_, "a name, or {type: NAME, OPTION: VALUE}", "Their type.");
  options.add("group_size", group_size_, {1, 1e6},
              "Units in each group, for types such as `softmax`. `auto` is the whole layer.");
  options.section(
      "pretrain", [&](Options& inner) { pretraining.declare(inner); },
      "Keys of the top level's `pretrain`, for this layer alone.");
}

std::vector<Vertex> SizedLayer::place(const Site& site) const {
  Units units{site.library.load(units_), size_};
  if (units.type.counts()) {
    where.fail(fmt::format("{} units model counts, so they suit inputs alone", units.type.name()));
  }
  if (units.type.grouped()) {
    const Index step = group_size_.value_or(size_);
    if (size_ % step != 0) where.fail("'size' must be a multiple of 'group_size'");
    for (Index start = 0; start <= size_; start += step) units.groups.push_back(start);
  } else if (group_size_) {
    where.fail(fmt::format("{} units have no groups, so no 'group_size'", units.type.name()));
  }
  return {{name, std::move(units)}};
}

void SizedLayer::pin(const Vertex& vertex, Node& entry) const {
  entry.set("size", Node::scalar(std::to_string(size_)));
  entry.set("units", vertex.units.type.to_node());
}

}  // namespace dbn
