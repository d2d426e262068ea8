// What the shaders of matmuls and convolutions share.
#pragma once

#include "compiler/program/recipe.h"

namespace ingot::spirv {

// Tiles for products of m x n, and their constants of tile.glsl. No tile straddles a multiple of
// `group` columns, which is n or a multiple of four.
fb::Tiling product_tiles(const Request& request, std::uint32_t matrices, std::uint32_t m,
                         std::uint32_t n, std::uint32_t group, Constants& constants);

// Where product.glsl may move runs, for rows of A of `depth` elements and `n` columns of B.
Constants find_runs(const Request& request, std::uint32_t depth, const Layout& b, std::uint32_t n);

}  // namespace ingot::spirv
