#pragma once

#include <optional>

#include <dbn/layers/anneal/replicas.hpp>

namespace dbn::annealing {

/// A glass whose weights are multiples of one quantum, and whose fields fit into a byte of those.
/// Most cuts and puzzles are such. With x = (1 + s) / 2, field_i = base_i + sum_j 2 weight_ij x_j.
struct ByteGlass {
  struct Link {
    std::int32_t spin;
    std::int8_t twice;  ///< the weight; like `bases` it may wrap round, since the sum fits
  };

  /// None if the glass is not such, or has so many links that keeping the fields is quicker.
  static std::optional<ByteGlass> of(const SpinGlass& glass);

  const SpinGlass& glass;
  double quantum;
  std::vector<std::int8_t> bases;
  std::vector<Link> links;  ///< in the order of the glass's
};

/// Chains like Replicas, but a byte for each spin lets four times as many share a vector. They have
/// one temperature, and keep no record.
class Crowd {
 public:
  static constexpr Index count = 64;

  /// Starts from random states. The glass must outlive the object.
  Crowd(const ByteGlass& bytes, RandomKey key);

  void sweep(float temperature);

  Spins spins(Index replica) const;
  /// Worked out afresh, at about the cost of two sweeps.
  std::array<double, count> energies() const;

 private:
  const ByteGlass* bytes_;
  RandomKey key_;
  Index sweeps_ = 0;
  std::vector<std::int8_t, LineAllocator<std::int8_t>> ups_;  ///< spins x count: all bits or none
};

}  // namespace dbn::annealing
