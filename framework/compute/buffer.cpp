#include <dbn/compute/buffer.hpp>

#include <sys/mman.h>

#include <new>

namespace dbn {
namespace {

struct ScratchStack {
  std::vector<Buffer> buffers;
  std::size_t taken = 0;
};

thread_local ScratchStack scratch;

}  // namespace

void* allocate_lines(std::size_t bytes) {
  constexpr Index huge_page = 2 << 20;
  const bool large = bytes >= huge_page / 4;
  const Index alignment = large ? huge_page : line_floats * sizeof(float);
  const std::size_t size = round_up(static_cast<Index>(bytes), alignment);
  void* block = std::aligned_alloc(alignment, size);
  if (block == nullptr) throw std::bad_alloc();
  if (large) madvise(block, size, MADV_HUGEPAGE);
  return block;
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
