// Tiling helpers that the shader recipes of matmuls and convolutions share.
#pragma once

#include "compiler/program/recipe.h"

namespace ingot::spirv {

// Returns the tiling for `matrices` results of `m` x `n`, and adds the constants of tile.glsl to
// `constants`. No tile crosses a multiple of `group` columns. `group` must be `n` or a multiple of
// four.
fb::Tiling product_tiles(const Request& request, std::uint32_t matrices, std::uint32_t m,
                         std::uint32_t n, std::uint32_t group, Constants& constants);

// Returns the constants that tell product.glsl which operands it may load or store as runs of four
// aligned, adjacent elements. A's rows have `depth` elements, and B has `n` columns in layout `b`.
Constants find_runs(const Request& request, std::uint32_t depth, const Layout& b, std::uint32_t n);

}  // namespace ingot::spirv
