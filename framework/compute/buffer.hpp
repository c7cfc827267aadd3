#pragma once

#include <new>
#include <vector>

#include <dbn/compute/tile.hpp>

namespace dbn {

template <class Value>
struct LineAllocator {
  using value_type = Value;
  static constexpr std::align_val_t alignment{line_floats * sizeof(float)};

  Value* allocate(std::size_t count) {
    return static_cast<Value*>(::operator new(count * sizeof(Value), alignment));
  }
  void deallocate(Value* values, std::size_t /*count*/) { ::operator delete(values, alignment); }
  bool operator==(const LineAllocator&) const = default;
};

/// Floats that start on a cache line.
using Buffer = std::vector<float, LineAllocator<float>>;

/// Room for values of another tile's shape, borrowed from the calling thread until the scope ends.
class ScratchTile : public Tile {
 public:
  explicit ScratchTile(const Tile& shape);
  ScratchTile(const ScratchTile&) = delete;
  ScratchTile& operator=(const ScratchTile&) = delete;
  ~ScratchTile();
};

}  // namespace dbn
