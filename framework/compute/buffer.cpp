#include <dbn/compute/buffer.hpp>

#include <sys/mman.h>

#include <memory>
#include <new>

namespace dbn {
namespace {

constexpr Index huge_page = 2 << 20;

struct ScratchStack {
  std::vector<Buffer> buffers;
  std::size_t taken = 0;
};

thread_local ScratchStack scratch;

}  // namespace

void* allocate_lines(std::size_t bytes) {
  const bool large = bytes >= huge_page / 4;
  const Index alignment = large ? huge_page : line_floats * sizeof(float);
  const std::size_t size = round_up(static_cast<Index>(bytes), alignment);
  void* block = std::aligned_alloc(alignment, size);
  if (block == nullptr) throw std::bad_alloc();
  if (large) madvise(block, size, MADV_HUGEPAGE);
  return block;
}

void resize_large(std::vector<float>& values, std::size_t count) {
  if (count > values.capacity()) {
    values.reserve(count);
    void* start = values.data();
    std::size_t bytes = count * sizeof(float);
    if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
      madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
  }
  values.resize(count);
}

ScratchTile::ScratchTile(const Tile& shape) : Tile(shape) {
  ScratchStack& stack = scratch;
  if (stack.taken == stack.buffers.size()) stack.buffers.emplace_back();
  Buffer& buffer = stack.buffers[stack.taken];
  if (std::ssize(buffer) < floats()) buffer.resize(floats());
  data = buffer.data();
  ++stack.taken;
}

ScratchTile::~ScratchTile() { --scratch.taken; }

}  // namespace dbn
