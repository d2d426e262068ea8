#include <bit>

#include "compiler/spirv/families.h"
#include "kernels/common/entry.h"
#include "kernels/matmul/grid.h"
#include "runtime/vulkan/interface.h"

namespace ingot::spirv {
namespace {

// Those of product.glsl that do not depend on the type.
Constants product_constants(const fb::Matmul& p, const kernels::matmul::Grid& grid) {
  Constants constants{{"kM", grid.m},
                      {"kN", grid.n},
                      {"kK", grid.k},
                      {"kHasBias", p.has_bias()},
                      {"kMatrices", count_positions(grid.batch)},
                      {"kRank", grid.batch.size()}};
  for (std::size_t i = 0; i < grid.batch.size(); ++i) {
    const fb::Axis& axis = grid.batch[grid.batch.size() - 1 - i];
    set(constants, "kCounts", i, axis.count());
    set(constants, "kStridesOfA", i, static_cast<std::uint32_t>(axis.a()) * grid.m * grid.k);
    set(constants, "kStridesOfB", i,
        static_cast<std::uint32_t>(axis.b()) * grid.b.elements(grid.n).value());
  }
  return constants + constants_of(grid.b);
}

// Tiles and blocks are no taller than the matrix needs, so a single row wastes nothing. Shared
// tiles make more iterations, and give way to register tiles when that is too many.
Recipe tile(const kernels::matmul::Grid& grid, Constants constants, const VulkanOptions& options,
            const std::string& type) {
  constexpr std::uint32_t kMaxRows = 4;
  constexpr std::uint32_t kMaxTilesDown = 8;
  constexpr std::uint32_t kSlab = 8;
  static_assert(kSlab * 4 * (kMaxTilesDown * kMaxRows + kGroupSize * 4) <= vulkan::kMaxSharedBytes);

  const std::uint32_t matrices = count_positions(grid.batch);
  const std::uint32_t down = divide_up(grid.m, kMaxRows);
  const std::uint32_t across = divide_up(grid.n, 4);
  const std::uint32_t rows = divide_up(grid.m, down);
  constants.emplace("kRows", rows);

  const std::uint32_t tiles_down = std::bit_ceil(std::min(down, kMaxTilesDown));
  const std::uint64_t iterations =
      loop_of(divide_up(grid.k, kSlab)) * (1 + loop_of(groups_for(tiles_down * rows * kSlab)) +
                                           loop_of(kSlab / tiles_down) + loop_of(kSlab));
  if (options.matmul_tiles == VulkanOptions::MatmulTiles::kRegister ||
      iterations >= vulkan::kMaxIterations) {
    return {module_named("register_tiles_" + type), std::move(constants),
            groups_for(matrices * down * across), loop_of(grid.k)};
  }
  constants.insert({{"kTilesDown", tiles_down}, {"kSlab", kSlab}});
  return {module_named("shared_tiles_" + type), std::move(constants),
          matrices * divide_up(down, tiles_down) * divide_up(across, kGroupSize / tiles_down),
          iterations};
}

Recipe float_matmul(const Request& request) {
  const auto& p = request.params_as<fb::Matmul>();
  const kernels::matmul::Grid grid(p);
  Constants constants = product_constants(p, grid);
  constants.insert({{"kMin", p.min()}, {"kMax", p.max()}});
  return tile(grid, std::move(constants), request.options, "f32");
}

Recipe int8_matmul(const Request& request) {
  const auto& p = request.params_as<fb::Matmul>();
  const kernels::matmul::Grid grid(p);
  Constants constants = product_constants(p, grid);
  const bool gives_sums = request.names("i32");
  constants.merge(gives_sums ? Constants{{"kGivesSums", true}} : constants_of(*p.requantization()));
  constants.insert({{"kZeroPointOfA", p.a_zero_point()}, {"kZeroPointOfB", p.b_zero_point()}});
  const std::uint32_t rows = count_positions(grid.batch) * grid.m;
  if (!gives_sums && rows > 1 && grid.n % 4 != 0) {
    return {module_named("ragged_rows_i8"), std::move(constants),
            groups_for(divide_up(rows * grid.n, 4)), loop_of(grid.k)};
  }
  return tile(grid, std::move(constants), request.options, "i8");
}

}  // namespace

MaybeRecipe matmul_recipe(const Request& request) {
  return request.names("f32") ? float_matmul(request) : int8_matmul(request);
}

}  // namespace ingot::spirv
