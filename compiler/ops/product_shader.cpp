// Chooses the shaders for matmuls, and the tile sizes for both matmuls and convolutions.
#include "compiler/ops/product_shader.h"

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "base/rounding.h"
#include "compiler/program/recipe.h"
#include "kernels/matmul/grid.h"
#include "kernels/matmul/matmul_generated.h"
#include "runtime/vulkan/interface.h"

namespace ingot::spirv {
namespace {

// Returns the constants of product.glsl that are the same for float32 and int8.
Constants product_constants(const fb::Matmul& p, const kernels::matmul::Grid& grid) {
  std::vector<fb::Axis> batch;
  for (const fb::Axis& axis : grid.batch) {
    batch.emplace_back(axis.count(), axis.a() * static_cast<std::int32_t>(grid.m * grid.k),
                       axis.b() * static_cast<std::int32_t>(grid.b.elements(grid.n).value()), 0);
  }
  return constants_of(batch) + constants_of(grid.b) +
         Constants{{"kM", grid.m},
                   {"kN", grid.n},
                   {"kK", grid.k},
                   {"kHasBias", p.has_bias()},
                   {"kMatrices", count_positions(grid.batch)}};
}

// Converts `recipe` to the shader that stages its operands in shared memory. A workgroup's block is
// no taller than the matrix needs, so a single-row product wastes no invocations.
Recipe in_shared_memory(Recipe recipe, std::uint32_t k, std::uint32_t group_size,
                        const std::string& type) {
  const fb::Tiling t = recipe.tiling;
  const std::uint32_t down =
      std::min({std::bit_ceil(divide_up(t.rows(), t.each_rows())), 8U, group_size});
  const std::uint32_t across = group_size / down;
  const std::uint32_t bytes_per_k = 4 * (down * t.each_rows() + across * t.each_columns());
  const std::uint32_t slab = std::min(8U, vulkan::kMaxSharedBytes / bytes_per_k);
  recipe.module = "shared_tiles_" + type;
  recipe.constants.insert({{"kTilesDown", down}, {"kSlab", slab}});
  recipe.tiling = {t.layers(),
                   t.rows(),
                   t.columns(),
                   t.each_rows(),
                   t.each_columns(),
                   static_cast<std::uint16_t>(across),
                   static_cast<std::uint16_t>(down),
                   false};
  recipe.iterations = loop_of(divide_up(k, slab)) *
                      (1 + loop_of(divide_up(down * t.each_rows() * slab, group_size)) +
                       loop_of(divide_up(slab, down)) + loop_of(slab));
  return recipe;
}

// Returns the recipe of a tiled matmul. The shared-memory shader loops more often than the register
// shader, so the latter is used if the former would exceed the drivers' iteration limit.
Recipe tiled_product(const Request& request, const kernels::matmul::Grid& grid, Constants constants,
                     const std::string& type) {
  constants.merge(find_runs(request, grid.k, grid.b, grid.n));
  const fb::Tiling tiling =
      product_tiles(request, count_positions(grid.batch), grid.m, grid.n, grid.n, constants);
  Recipe recipe{"register_tiles_" + type, constants, tiling,
                loop_of(constants.at("kRunsInA") == true ? grid.k / 4 : grid.k)};
  if (!request.options.uses_shared_memory) return recipe;
  const Recipe shared = in_shared_memory(recipe, grid.k, request.options.group_size, type);
  return shared.iterations < vulkan::kMaxIterations ? shared : recipe;
}

Recipe float_matmul(const Request& request, const fb::Matmul& p) {
  const kernels::matmul::Grid grid(p);
  Constants constants = product_constants(p, grid);
  constants.insert({{"kMin", p.min()}, {"kMax", p.max()}, {"kHasResidual", p.has_residual()}});
  return tiled_product(request, grid, std::move(constants), "f32");
}

Recipe int8_matmul(const Request& request, const fb::Matmul& p) {
  const kernels::matmul::Grid grid(p);
  Constants constants = product_constants(p, grid);
  const bool gives_sums = request.entry.result == Type::kInt32;
  constants.merge(gives_sums ? Constants{{"kGivesSums", true}} : constants_of(*p.requantization()));
  constants.insert({{"kZeroPointOfA", p.a_zero_point()}, {"kZeroPointOfB", p.b_zero_point()}});
  const std::uint32_t rows = count_positions(grid.batch) * grid.m;
  if (!gives_sums && rows > 1 && grid.n % 4 != 0) {
    return {"ragged_rows_i8", std::move(constants), words(request), loop_of(grid.k)};
  }
  return tiled_product(request, grid, std::move(constants), "i8");
}

}  // namespace

// The tile size divides the matrix as evenly as possible, so that the last tile wastes little work.
fb::Tiling product_tiles(const Request& request, std::uint32_t matrices, std::uint32_t m,
                         std::uint32_t n, std::uint32_t group, Constants& constants) {
  const auto even = [](std::uint32_t count, std::uint32_t most) {
    return divide_up(count, divide_up(count, most));
  };
  const std::uint32_t rows = even(m, request.options.tile_rows);
  std::uint32_t quads = even(divide_up(n, 4), request.options.tile_columns / 4);
  while (group != n && group % (4 * quads) != 0) --quads;
  constants.insert({{"kRows", rows}, {"kQuads", quads}});
  return tiles(matrices, m, n, rows, 4 * quads);
}

Constants find_runs(const Request& request, std::uint32_t depth, const Layout& b, std::uint32_t n) {
  const bool has_whole_columns = b.depth() % 4 == 0 || (b.width == 1 && b.padded_rows() % 4 == 0);
  return {{"kRunsInA", request.starts_at_quad(0) && depth % 4 == 0},
          {"kRunsAcrossB", request.starts_at_quad(1) && b.depth() == 1 && b.width % 4 == 0},
          {"kRunsDownB", request.starts_at_quad(1) && has_whole_columns},
          {"kPairsInB", request.starts_at_quad(1) && b.depth() == 2 && b.width % 4 == 0},
          {"kRunsInBias", request.starts_at_quad(2) && n % 4 == 0},
          {"kRunsInC", request.starts_at_quad() && n % 4 == 0}};
}

MaybeRecipe recipe_of(const Request& request, const fb::Matmul& p) {
  return request.takes(Type::kFloat32) ? float_matmul(request, p) : int8_matmul(request, p);
}

}  // namespace ingot::spirv
