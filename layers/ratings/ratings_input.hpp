#pragma once

#include <dbn/graph/layer.hpp>

namespace dbn {

/// The input of a recommender: a file of `user, item, rating` rows.
class RatingsInput : public InputLayer {
 public:
  enum class Basis { user, item };

  std::string user, item;
  Basis by = Basis::user;

  void declare(Options& options) override;

  std::optional<InputRequest> request(const UnitLibrary& library) const override;
  /// Throws InputError: ratings are no columns of a table, so only a Recommender takes them.
  std::vector<Vertex> place(const Site& site) const override;
};

}  // namespace dbn
