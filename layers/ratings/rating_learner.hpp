#pragma once

#include <dbn/layers/ratings/rating_rbm.hpp>
#include <dbn/train/learner.hpp>

namespace dbn {

/// CD-k on the observed ratings alone, in time that follows their number.
class RatingLearner : public Learner {
 public:
  /// Both lists are sorted by row. With `held_out`, validate() gives the RMSE on those.
  RatingLearner(RatingRbm rbm, std::span<const Rating> ratings, std::span<const Rating> held_out,
                Index steps);

  /// The loss is -log p of the ratings, given the hidden state that they cause.
  double learn(std::span<const Index> rows, const Update& update) override;
  std::optional<Validation> validate() override;
  Tensors save(Saving saving) const override;

 private:
  /// One rating of the batch, with its place there.
  struct Entry {
    std::int32_t column, level, row;
    Index number;
  };

  double run_chain(std::span<const Rating> ratings, Index row, const Tile& levels, RandomKey key);
  void update_column(std::span<const Entry> entries, const Step& step);
  Tile hidden_means(Index row, bool model) {
    const Tile shape = rbm_.hidden_row();
    return shape.at(&hidden_means_[(2 * row + (model ? 1 : 0)) * shape.stride]);
  }

  RatingRbm rbm_;
  std::span<const Rating> ratings_, held_out_;
  Index steps_;
  Buffer hidden_means_;  ///< for each row of the batch: the data's, then the model's
  Buffer model_levels_;  ///< for each rating of the batch
};

}  // namespace dbn
