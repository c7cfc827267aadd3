#pragma once

#include <array>
#include <vector>

#include <dbn/layers/ratings/rating_set.hpp>
#include <dbn/units/unit_block.hpp>

namespace dbn {

/// Salakhutdinov, Mnih and Hinton's RBM for collaborative filtering (2007). Each column has a
/// softmax over the levels, and a row's RBM holds only the columns that it has rated.
class RatingRbm {
 public:
  /// `softmax` is the unit type of the visible side. Tensors are named from `prefix` on.
  RatingRbm(const RatingSet& set, const Units& hidden, const UnitType& softmax,
            const Tensors& tensors, std::string prefix, const Use& use);

  /// Small random weights, and biases from the levels that each column has been given.
  static Tensors start(const RatingSet& set, std::span<const Rating> ratings, const Units& hidden,
                       const std::string& prefix, RandomKey key);

  UnitBlock hidden;

  /// One row of the hidden side, without data.
  Tile hidden_row() const { return {nullptr, 1, hidden.units().width, stride_}; }
  /// Rows of one softmax each, without data.
  Tile visible_rows(Index count) const {
    return {nullptr, count, levels_, round_up(levels_, line_floats)};
  }

  /// field = b + the weights of each rating's level
  void hidden_field(std::span<const Rating> ratings, const Tile& field) const;
  /// The same for a distribution over the levels of each of those columns.
  void hidden_field(std::span<const Rating> ratings, const Tile& levels, const Tile& field) const;
  /// The hidden means, given a row's ratings.
  void infer(std::span<const Rating> ratings, const Tile& means) const;
  /// For each rating's column, p(level | h).
  void probabilities(std::span<const Rating> ratings, const Tile& state, const Tile& out) const;
  /// The mean rating of each of those columns, given the hidden means.
  std::vector<float> expect(std::span<const Rating> ratings, const Tile& means) const;
  const UnitBlock& softmax() const { return softmax_; }
  std::span<const float> level_values() const { return values_; }

  /// One column's parameters: a row for each level, with its weights and then its bias.
  Tile block(Index column) const { return tile_of(0, column); }
  /// Only this column's momentum and decay advance.
  void learn(Index column, const Tile& gradient, const Step& step);
  void save(Tensors& tensors, Saving saving) const;

 private:
  Tile tile_of(Index array, Index column) const;

  std::span<const float> values_;  ///< of the levels
  Index levels_;
  Index stride_;
  std::string prefix_;
  UnitBlock softmax_;
  std::vector<Buffer> arrays_;  ///< the blocks, then their moments
};

}  // namespace dbn
