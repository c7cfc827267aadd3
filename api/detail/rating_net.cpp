#include <dbn/detail/rating_net.hpp>

#include <dbn/base/error.hpp>
#include <dbn/base/words.hpp>

namespace dbn::detail {
namespace {

template <class Role>
const Role& rating_layer(const Description& description, std::size_t place) {
  const auto& layers = description.layers();
  const Role* layer = layers.size() == 2 ? role<Role>(*layers[place]) : nullptr;
  if (layer == nullptr)
    layers.back()->where.fail("a recommender is a `ratings` layer and one `rbm`");
  return *layer;
}

}  // namespace

RatingNet::RatingNet(Description written, const UnitLibrary& library)
    : description(std::move(written)),
      input(rating_layer<RatingsInput>(description, 0)),
      layer(rating_layer<HiddenLayer>(description, 1)),
      hidden(layer.place({Schema(), library, {}}).front()),
      softmax(library.load(Node::scalar("softmax"))) {
  const PretrainSettings& settings = layer.pretraining;
  if (settings.algorithm != PretrainSettings::Algorithm::cd || settings.centering ||
      settings.sparsity_target > 0) {
    layer.where.fail(
        "each row of ratings has an RBM of its own, so they are learned by plain CD: "
        "no persistent chains, centering or sparsity target");
  }
}

RatingColumns RatingNet::columns_in(const Table& table, Index needed) const {
  const std::vector<std::string>& target = description.settings().data.target;
  const std::array names{input.user, input.item, target.empty() ? std::string() : target.front()};
  const RatingColumns columns(table, names);
  const std::array found{columns.user, columns.item, columns.rating};
  const std::array roles{"user", "item", "rating"};
  for (Index r = 0; r < needed; ++r) {
    if (found.at(r)) continue;
    throw InputError(table.source() + " has no column " +
                     (names.at(r).empty() ? "" : quote(names.at(r)) + " ") + "for the " +
                     roles.at(r));
  }
  return columns;
}

Node RatingNet::pinned_description(const Table& table) const {
  Description named = description;
  if (table.has_header()) {
    const RatingColumns columns = columns_in(table, 3);
    named = named.with("layers." + input.name + ".user", Node::scalar(table.name(*columns.user)))
                .with("layers." + input.name + ".item", Node::scalar(table.name(*columns.item)))
                .with("data.target", Node::scalar(table.name(*columns.rating)));
  }
  Node tree = named.tree();
  tree.erase("plugin_path");
  for (Node& entry : tree.find("layers")->children) {
    if (entry.find("name")->text == layer.name) layer.pin(hidden, entry);
  }
  return tree;
}

}  // namespace dbn::detail
