#pragma once

#include <array>
#include <utility>

#include <dbn/compute/random.hpp>

namespace dbn::annealing {

/// Random numbers for one sweep over a block of spins. A flip is taken if it costs less than the
/// temperature times its allowance, which is exponentially distributed. One in 32 is minus infinity
/// instead, or flips that cost nothing would chase each other round for ever.
///
/// Drawing them would cost more than all the rest, so replicas share them: each spin takes the next
/// `width` from a ring whose length is coprime to `width`. No replica meets a number twice, and no
/// two meet it at the same spin.
class Allowances {
 public:
  static constexpr Index block_spins = 1024;
  static constexpr Index most = block_spins + 64;

  struct Cursor {
    Index length, width, at = 0;

    /// Where the next spin's numbers start.
    Index take() { return std::exchange(at, at + width - (at + width < length ? 0 : length)); }
  };

  /// For `width` replicas: 16 or 64.
  Allowances(RandomKey key, Index spins, Index width);

  Cursor cursor() const { return start_; }
  const float* data() const { return ring_.data(); }
  Index size() const { return start_.length - 1 + start_.width; }

 private:
  alignas(64) std::array<float, most> ring_;
  Cursor start_;
};

}  // namespace dbn::annealing
