#include <dbn/compute/product.hpp>

#include <algorithm>

#include <dbn/compute/kernel.hpp>
#include <dbn/compute/sparse_kernel.hpp>

namespace dbn {
namespace {

void multiply_panel(std::span<const Term> terms, const Tile& out) {
  if (terms.empty()) std::fill_n(out.data, out.floats(), 0.0F);
  bool accumulate = false;
  for (const Term& term : terms) {
    const float* panel = term.right->panel(out.first_column, term.first_depth);
    if (term.sparse != nullptr) {
      run_sparse_kernel(*term.sparse, term.right->precision(), panel, out, accumulate);
    } else {
      run_kernel({term.dense->precision(), out.rows, out.stride, term.dense->depth(), accumulate},
                 term.dense->row(out.first_row), panel, out.data);
    }
    accumulate = true;
  }
}

// oneDNN 2 is slow on a strided result, so a wide tile is put together from dense panels.
void multiply_wide(std::span<const Term> terms, const Tile& out) {
  for (Index c = 0; c < out.columns; c += panel_width) {
    const Index width = std::min(panel_width, out.stride - c);
    const ScratchTile part({nullptr, out.rows, width, width, out.first_row, c});
    multiply_panel(terms, part);
    for (Index r = 0; r < out.rows; ++r) std::copy_n(part.row(r), width, out.row(r) + c);
  }
}

}  // namespace

void multiply(const Tiling& tiling, std::span<const Term> terms, TileFunction epilogue) {
  Index depth = 0;
  for (const Term& term : terms) {
    depth += term.sparse != nullptr
                 ? std::ssize(term.sparse->values) / std::max<Index>(tiling.rows, 1)
                 : term.dense->depth();
  }
  for_each_tile(tiling, depth, [&](const Tile& tile) {
    tile.stride > panel_width ? multiply_wide(terms, tile) : multiply_panel(terms, tile);
    epilogue(tile);
  });
}

}  // namespace dbn
