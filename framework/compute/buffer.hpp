#pragma once

#include <cstdlib>
#include <vector>

#include <dbn/compute/tile.hpp>

namespace dbn {

/// Memory that starts on a cache line. Large blocks ask for huge pages.
void* allocate_lines(std::size_t bytes);

/// Resizes `values`. New memory asks for huge pages, which are several times quicker to get.
void resize_large(std::vector<float>& values, std::size_t count);

template <class Value>
struct LineAllocator {
  using value_type = Value;

  Value* allocate(std::size_t count) {
    return static_cast<Value*>(allocate_lines(count * sizeof(Value)));
  }
  void deallocate(Value* values, std::size_t /*count*/) { std::free(values); }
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
