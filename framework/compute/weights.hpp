#pragma once

#include <optional>
#include <string>

#include <dbn/compute/optimizer.hpp>
#include <dbn/compute/product.hpp>

namespace dbn {

/// What a set of parameters will be used for. It decides which copies are kept.
struct Use {
  Precision precision = Precision::f32;
  bool backward = false;               ///< products with the transposed weights
  std::optional<Optimizer> optimizer;  ///< none: they stay fixed
};

/// inputs x outputs: the f32 master, the optimiser's moments, and packed copies for each direction.
class Weights {
 public:
  Weights(const Tensor& values, const Use& use);

  const RightMatrix& forward() const { return narrow_ ? *narrow_ : master_; }
  const RightMatrix& backward() const { return *transposed_; }

  /// Updates by the gradient that is the sum of `terms`. Each of its tiles goes straight into the
  /// optimiser and on into the packed copies, so the gradient itself never reaches memory.
  void learn(std::span<const Term> terms, const Step& step);

  Tensor values() const;
  /// The optimiser's state, in a layout of its own.
  Buffer& moments() { return moments_; }

 private:
  Tile master_tile(const Tile& place) {
    return place.at(master_.panel(place.first_column, place.first_row));
  }
  void refresh_copies(const Tile& master);

  Tiling tiling_;
  RightMatrix master_;
  std::optional<RightMatrix> narrow_;
  std::optional<RightMatrix> transposed_;
  Buffer moments_;
};

}  // namespace dbn
