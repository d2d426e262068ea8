#include "compiler/spirv/recipes.h"

#include <fmt/core.h>

#include <numeric>

#include "kernels/bucketize/bucketize_generated.h"
#include "kernels/common/entry.h"
#include "kernels/gather/gather_generated.h"
#include "kernels/matmul/grid.h"
#include "runtime/vulkan/interface.h"
#include "spirv/modules.h"

namespace ingot::spirv {
namespace {

// As in operands.glsl.
constexpr std::uint32_t kGroupSize = 64;
static_assert(kGroupSize <= vulkan::kMaxInvocations);

std::uint32_t groups_for(std::uint32_t invocations) { return divide_up(invocations, kGroupSize); }

// A loop's test runs once more than its body, and a driver may count that.
std::uint64_t loop_of(std::uint64_t turns) { return turns + 1; }

// Sets an element of a FROZEN_ARRAY.
void set(Constants& constants, std::string_view array, std::size_t index, Word value) {
  constants.emplace(fmt::format("{}{}", array, index), value);
}

template <typename Index>
Recipe gather(const Request& request) {
  const auto& p = *flatbuffers::GetRoot<fb::Gather>(request.params);
  const std::uint32_t lookups_per_row = p.per_element() ? p.inner() : 1;
  const std::uint32_t row_bytes = p.inner() * p.element_bytes();
  const std::uint32_t lookup_bytes = row_bytes / lookups_per_row;
  const std::uint32_t output_bytes = p.batch() * p.outer() * p.count() * row_bytes;
  const std::uint32_t unit_bytes = std::gcd(lookup_bytes | request.step.inputs[0].offset(), 4U);
  Constants constants{{"kUnitBytes", unit_bytes},
                      {"kUnits", output_bytes / unit_bytes},
                      {"kUnitsPerRow", row_bytes / unit_bytes},
                      {"kUnitsPerLookup", lookup_bytes / unit_bytes},
                      {"kLookupsPerTable", p.count() * lookups_per_row},
                      {"kOuter", p.outer()},
                      {"kWraps", p.wraps()},
                      {"kIndicesAreInt64", sizeof(Index) == 8},
                      {"kDepth", p.extents()->size()}};
  for (std::uint32_t axis = 0; axis < p.extents()->size(); ++axis)
    set(constants, "kExtents", axis, p.extents()->Get(axis));
  return {kGather, std::move(constants), groups_for(divide_up(output_bytes, 4))};
}

template <typename Value, typename Bucket>
Recipe bucketize(const Request& request) {
  const auto& p = *flatbuffers::GetRoot<fb::Bucketize>(request.params);
  return {kBucketize,
          {{"kCount", p.count()},
           {"kBoundaries", p.boundaries()},
           {"kTiesGoUp", p.ties() == fb::Ties::Upper},
           {"kNanBucket", p.nan_bucket()},
           {"kValuesAreFloat", std::is_floating_point_v<Value>},
           {"kValuesAreInt64", sizeof(Value) == 8},
           {"kBucketsAreInt64", sizeof(Bucket) == 8}},
          groups_for(p.count()),
          loop_of(32)};
}

Constants constants_of(const fb::Requantization& p) {
  return {{"kRoundsTwice", p.rounding() == fb::Rounding::Twice},
          {"kPerChannel", p.per_channel()},
          {"kZeroPoint", p.zero_point()},
          {"kLow", p.min() - p.zero_point()},
          {"kHigh", p.max() - p.zero_point()}};
}

// Those of product.glsl that do not depend on the type.
Constants constants_of(const fb::Matmul& p, const kernels::matmul::Grid& grid) {
  Constants constants{{"kM", grid.m},
                      {"kN", grid.n},
                      {"kK", grid.k},
                      {"kHasBias", p.has_bias()},
                      {"kWidth", grid.b.width},
                      {"kDepth", grid.b.depth()},
                      {"kPaddedRows", grid.b.padded_rows()},
                      {"kMatrices", count_positions(grid.batch)},
                      {"kRank", grid.batch.size()}};
  for (std::size_t i = 0; i < grid.batch.size(); ++i) {
    const fb::Axis& axis = grid.batch[grid.batch.size() - 1 - i];
    set(constants, "kCounts", i, axis.count());
    set(constants, "kStridesOfA", i, static_cast<std::uint32_t>(axis.a()) * grid.m * grid.k);
    set(constants, "kStridesOfB", i,
        static_cast<std::uint32_t>(axis.b()) * grid.b.elements(grid.n).value());
  }
  return constants;
}

// Tiles and blocks are no taller than the matrix needs, so a single row wastes nothing. Shared
// tiles make more iterations, and give way to register tiles when that is too many.
Recipe tile(const kernels::matmul::Grid& grid, Constants constants, const VulkanOptions& options,
            std::span<const std::uint32_t> in_registers, std::span<const std::uint32_t> shared) {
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
    return {in_registers, std::move(constants), groups_for(matrices * down * across),
            loop_of(grid.k)};
  }
  constants.insert({{"kTilesDown", tiles_down}, {"kSlab", kSlab}});
  return {shared, std::move(constants),
          matrices * divide_up(down, tiles_down) * divide_up(across, kGroupSize / tiles_down),
          iterations};
}

Recipe float_matmul(const Request& request) {
  const auto& p = *flatbuffers::GetRoot<fb::Matmul>(request.params);
  const kernels::matmul::Grid grid(p);
  Constants constants = constants_of(p, grid);
  constants.insert({{"kMin", p.min()}, {"kMax", p.max()}});
  return tile(grid, std::move(constants), request.options, kRegisterTilesF32, kSharedTilesF32);
}

Recipe int8_matmul(const Request& request) {
  const auto& p = *flatbuffers::GetRoot<fb::Matmul>(request.params);
  const kernels::matmul::Grid grid(p);
  Constants constants = constants_of(p, grid);
  constants.merge(constants_of(*p.requantization()));
  constants.insert({{"kZeroPointOfA", p.a_zero_point()}, {"kZeroPointOfB", p.b_zero_point()}});
  const std::uint32_t rows = count_positions(grid.batch) * grid.m;
  if (rows > 1 && grid.n % 4 != 0) {
    return {kRaggedRowsI8, std::move(constants), groups_for(divide_up(rows * grid.n, 4)),
            loop_of(grid.k)};
  }
  return tile(grid, std::move(constants), request.options, kRegisterTilesI8, kSharedTilesI8);
}

struct Entry {
  std::string_view kernel;
  Recipe (*write)(const Request&);
};

constexpr Entry kEntries[] = {
    {"bucketize_f32_i32", bucketize<float, std::int32_t>},
    {"bucketize_f32_i64", bucketize<float, std::int64_t>},
    {"bucketize_i32_i32", bucketize<std::int32_t, std::int32_t>},
    {"bucketize_i32_i64", bucketize<std::int32_t, std::int64_t>},
    {"bucketize_i64_i32", bucketize<std::int64_t, std::int32_t>},
    {"bucketize_i64_i64", bucketize<std::int64_t, std::int64_t>},
    {"gather_i32", gather<std::int32_t>},
    {"gather_i64", gather<std::int64_t>},
    {"matmul_f32", float_matmul},
    {"matmul_i8", int8_matmul},
};

}  // namespace

std::optional<Recipe> find_recipe(const Request& request) {
  const Entry* entry = std::ranges::find(kEntries, request.kernel, &Entry::kernel);
  if (entry == std::end(kEntries)) return std::nullopt;
  return entry->write(request);
}

}  // namespace ingot::spirv
