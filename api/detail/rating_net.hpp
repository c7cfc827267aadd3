#pragma once

#include <dbn/layers/ratings/rating_rbm.hpp>
#include <dbn/layers/ratings/ratings_input.hpp>
#include <dbn/model.hpp>

namespace dbn::detail {

/// What a description says of a recommender. Throws InputError unless it is ratings under one rbm.
struct RatingNet {
  Description description;
  const RatingsInput& input;
  const HiddenLayer& layer;
  Vertex hidden;
  UnitType softmax;

  RatingNet(Description written, const UnitLibrary& library);

  bool by_user() const { return input.by == RatingsInput::Basis::user; }
  /// Throws InputError unless the table has the first `needed` of user, item and rating.
  RatingColumns columns_in(const Table& table, Index needed) const;
  RatingRbm rbm(const RatingSet& set, const Tensors& tensors, const Use& use) const {
    return {set, hidden.units, softmax, tensors, hidden.prefix(), use};
  }
  /// As a model file holds it, with the columns' names in `table` spelled out.
  Node pinned_description(const Table& table) const;
};

}  // namespace dbn::detail
