#include <dbn/compute/buffer.hpp>

namespace dbn {
namespace {

struct ScratchStack {
  std::vector<Buffer> buffers;
  std::size_t taken = 0;
};

thread_local ScratchStack scratch;

}  // namespace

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
