// The recipes of each family, and what they share. The constants are named as in the GLSL.
#pragma once

#include "compiler/spirv/recipes.h"
#include "kernels/common/packing.h"
#include "kernels/common/requantize_generated.h"
#include "kernels/common/tiling.h"
#include "kernels/common/walk.h"

namespace ingot::spirv {

// recipes_elementwise.cpp
MaybeRecipe copy_recipe(const Request& request);
MaybeRecipe elementwise_recipe(const Request& request);
MaybeRecipe recurrent_recipe(const Request& request);
// recipes_image.cpp
MaybeRecipe conv_recipe(const Request& request);
MaybeRecipe depthwise_recipe(const Request& request);
MaybeRecipe pool_recipe(const Request& request);
MaybeRecipe resize_recipe(const Request& request);
// recipes_lines.cpp
MaybeRecipe reduce_recipe(const Request& request);
MaybeRecipe scan_recipe(const Request& request);
MaybeRecipe softmax_recipe(const Request& request);
MaybeRecipe topk_recipe(const Request& request);
// recipes_lookup.cpp
MaybeRecipe bucketize_recipe(const Request& request);
MaybeRecipe forest_recipe(const Request& request);
MaybeRecipe gather_recipe(const Request& request);
MaybeRecipe scatter_recipe(const Request& request);
// recipes_matmul.cpp
MaybeRecipe matmul_recipe(const Request& request);
// Tiles for products of m x n, and their constants of tile.glsl. No tile straddles a multiple of
// `group` columns, which is n or a multiple of four.
fb::Tiling product_tiles(const Request& request, std::uint32_t matrices, std::uint32_t m,
                         std::uint32_t n, std::uint32_t group, Constants& constants);
// Where product.glsl may move runs, for rows of A of `depth` elements and `n` columns of B.
Constants find_runs(const Request& request, std::uint32_t depth, const Layout& b, std::uint32_t n);

// Each invocation takes the next tile of a matrix, or of several.
inline fb::Tiling tiles(std::uint32_t layers, std::uint32_t rows, std::uint32_t columns,
                        std::uint32_t each_rows, std::uint32_t each_columns) {
  return {layers, rows, columns, each_rows, each_columns, 0, 0, false};
}
// Each takes a word of the output, or one element if that is larger.
fb::Tiling words(const Request& request);
// Each reads one of `count` elements, and may write it anywhere.
inline fb::Tiling scattered(std::uint32_t count) { return {1, 1, count, 1, 1, 0, 0, true}; }

// A loop's test runs once more than its body, and a driver may count that.
inline std::uint64_t loop_of(std::uint64_t turns) { return turns + 1; }

// By its name in CMakeLists.txt; empty if there is none.
Module module_named(std::string_view name);

// For a shader over results.glsl, which makes so many iterations for each element.
Recipe each_result(const Request& request, std::string_view module, Constants constants,
                   std::uint64_t iterations = 0);

// Sets an element of a FROZEN_ARRAY.
void set(Constants& constants, std::string_view array, std::size_t index, Word value);

// The types of values.glsl that the kernel's name has, in its order.
std::vector<std::uint32_t> types_of(const Request& request);
// The operation of values.glsl that the kernel's name has.
std::uint32_t operation_of(const Request& request);

Constants constants_of(const fb::Requantization& p);
Constants constants_of(Axes axes);
Constants constants_of(const Layout& weights);

// Those of kernels/pool/rules.glsl, from a Pool or an Accumulate.
template <typename Params>
Constants pooling_constants(const Request& request, const Params& p) {
  return {{"kIsInt8", request.names("i8")},
          {"kMinimum", p.min()},
          {"kMaximum", p.max()},
          {"kLowest", p.lowest()},
          {"kHighest", p.highest()},
          {"kInputZeroPoint", p.input_zero_point()},
          {"kOutputZeroPoint", p.output_zero_point()},
          {"kScale", p.scale()}};
}

inline Constants operator+(Constants first, Constants second) {
  first.merge(second);
  return first;
}

}  // namespace ingot::spirv
