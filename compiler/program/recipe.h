// How an operation chooses the shader for a step, and the helpers that those choices share.
//
// An operation's file defines `recipe_of` for its kernel's parameter table, and
// compiler/ops/shaders.cpp lists that table. The constants are named as in the GLSL.
#pragma once

#include <bit>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/program/vulkan_options.h"
#include "format/plan_generated.h"
#include "kernels/catalog/catalog.h"
#include "kernels/layout/packing.h"
#include "kernels/layout/walk.h"
#include "kernels/math/requantize_generated.h"

namespace ingot::spirv {

// The bits of a GLSL bool, int, uint or float.
struct Word {
  // NOLINTBEGIN(google-explicit-constructor)
  Word(std::integral auto value) : bits(static_cast<std::uint32_t>(value)) {}
  Word(float value) : bits(std::bit_cast<std::uint32_t>(value)) {}
  // NOLINTEND(google-explicit-constructor)
  bool operator==(const Word&) const = default;
  auto operator<=>(const Word&) const = default;

  std::uint32_t bits;
};

// Specialisation constants, by their names in the GLSL.
using Constants = std::map<std::string, Word>;

inline Constants operator+(Constants first, Constants second) {
  first.merge(second);
  return first;
}

struct Recipe {
  // The name of a module in compiler/emit/spirv/CMakeLists.txt. If there is none of that name, the
  // step has no shader.
  std::string module;
  Constants constants;
  fb::Tiling tiling;
  // At least as many as one invocation makes, in all the loops that are not unrolled.
  std::uint64_t iterations = 0;
  // Whether its output must start at a whole word, and it may write to the end of the last.
  bool owns_words = true;
};

using MaybeRecipe = std::optional<Recipe>;

// The step that needs a shader.
struct Request {
  const Entry& entry;
  const fb::StepT& step;
  const std::uint8_t* params;
  Footprint footprint;
  const VulkanOptions& options;

  bool takes(Type type, std::size_t input = 0) const { return entry.inputs.at(input) == type; }
  // Where something lies in the parameter block, in words.
  std::uint32_t word_of(const void* field) const {
    return static_cast<std::uint32_t>(static_cast<const std::uint8_t*>(field) - params) / 4;
  }
  // Whether an input, or with no position the output, starts at a multiple of four elements.
  bool starts_at_quad(std::optional<std::size_t> input = {}) const;
  // The code in values.glsl for the type of one of the kernel's inputs.
  std::uint32_t type_of_input(std::size_t input = 0) const;
};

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

// For a shader over results.glsl, which makes so many iterations for each element.
Recipe each_result(const Request& request, std::string_view module, Constants constants,
                   std::uint64_t iterations = 0);

// Sets an element of a FROZEN_ARRAY.
void set(Constants& constants, std::string_view array, std::size_t index, Word value);

// The codes in values.glsl for a type, and for the kernel's function.
std::uint32_t code_of(Type type);
std::uint32_t operation_of(const Request& request);

// The constants of lines.glsl, for a tensor seen as [outer][count][inner].
Constants line_constants(std::uint32_t outer, std::uint32_t count, std::uint32_t inner = 1);
// The constants of requantize.glsl for a kernel that has one multiplier. `p` may be null.
Constants scaling_of(const fb::Requantization* p);
Constants constants_of(const fb::Requantization& p);
Constants constants_of(Axes axes);
Constants constants_of(const Layout& weights);

}  // namespace ingot::spirv
