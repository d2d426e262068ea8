// Splits a float32 matrix product into blocks that fit the cache.
#include "kernels/matmul/blocking.h"

#include "kernels/layout/tiling.h"
#include "kernels/math/float_math.h"

namespace ingot::kernels::matmul {

FloatBlock as_part(FloatBlock block, std::uint32_t part, std::uint32_t parts) {
  if (part != 0) {
    block.bias = nullptr;
    block.addend = block.c;
  }
  if (part + 1 != parts) {
    block.min = -simd::kInfinity;
    block.max = simd::kInfinity;
  }
  return block;
}

void multiply_in_blocks(const FloatBlock& whole, const FloatLoops& loops) {
  const Rows& a = whole.a;
  const bool is_one_line = a.per_line >= a.count;
  if (a.depth * a.segments <= kDepthBlock && (a.count <= kRowBlock || !is_one_line))
    return loops.multiply(whole);

  // The rows are split only if they form a single line. A block's height is then rounded up to a
  // multiple of 8, the height of the tallest register tile.
  const Tiling rows{a.count,
                    is_one_line ? round_up(even_pieces(a.count, kRowBlock).per_tile, 8) : a.count};
  const Tiling depths = even_pieces(a.depth, kDepthBlock);
  const Tiling segments =
      even_pieces(a.segments, std::max<std::uint32_t>(kDepthBlock / a.depth, 1));
  const std::uint32_t parts = segments.tiles() * depths.tiles();
  for (std::uint32_t i = 0; i < rows.tiles() * parts; ++i) {
    const std::uint32_t part = i % parts;
    const Range band = rows.items_of(i / parts);
    const Range some = segments.items_of(part / depths.tiles());
    const Range depth = depths.items_of(part % depths.tiles());
    FloatBlock block = whole;
    block.a.first +=
        band.begin * a.stride + some.begin * a.segment_stride + depth.begin * sizeof(float);
    block.a.count = band.size();
    block.a.segments = some.size();
    block.a.depth = depth.size();
    block.b += std::size_t{some.begin * a.depth + depth.begin} * whole.b_width;
    block.c += band.begin * whole.c_stride;
    if (whole.addend != nullptr) block.addend += band.begin * whole.c_stride;
    loops.multiply(as_part(block, part, parts));
  }
}

}  // namespace ingot::kernels::matmul
