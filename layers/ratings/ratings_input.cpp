#include <dbn/layers/ratings/ratings_input.hpp>

namespace dbn {
namespace {

[[maybe_unused]] const bool ratings_registered = register_layer_kind<RatingsInput>(
    "ratings", "Rows of user, item and rating, under one `rbm`. The rating is the target.");

}  // namespace

void RatingsInput::declare(Options& options) {
  options.add("user", user,
              "Its column. By default one whose name starts with `user`, or the first.");
  options.add("item", item,
              "Its column. By default one whose name starts with `item`, or the next.");
  options.choice("by", by, {"user", "item"}, "What one row of the RBM is.");
}

std::optional<InputRequest> RatingsInput::request(const UnitLibrary& /*library*/) const {
  return {};
}

std::vector<Vertex> RatingsInput::place(const Site& /*site*/) const {
  where.fail("ratings make a recommender, not a model of a table");
}

}  // namespace dbn
