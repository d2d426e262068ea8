// A recipe says which Vulkan shader runs a step, with which constants and which tiling. This file
// defines recipes and the helpers for writing them.
//
// An operation's file defines `recipe_of` for its kernel's parameter table, and
// compiler/ops/shaders.cpp lists that table. The constants have the same names as in the GLSL.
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

// The 32 bits of a GLSL bool, int, uint or float.
struct Word {
  // NOLINTBEGIN(google-explicit-constructor)
  Word(std::integral auto value) : bits(static_cast<std::uint32_t>(value)) {}
  Word(float value) : bits(std::bit_cast<std::uint32_t>(value)) {}
  // NOLINTEND(google-explicit-constructor)
  bool operator==(const Word&) const = default;
  auto operator<=>(const Word&) const = default;

  std::uint32_t bits;
};

// The values of a shader's specialisation constants, keyed by their names in the GLSL.
using Constants = std::map<std::string, Word>;

inline Constants operator+(Constants first, Constants second) {
  first.merge(second);
  return first;
}

struct Recipe {
  // The name of a shader module in compiler/emit/spirv/CMakeLists.txt. If no module has this name,
  // the step gets no shader.
  std::string module;
  Constants constants;
  fb::Tiling tiling;
  // An upper bound on the loop iterations of one invocation, summed over all the loops that are not
  // unrolled. Some drivers stop a shader that loops too long.
  std::uint64_t iterations = 0;
  // Whether the shader writes whole 32-bit words. If so, its output must start on a word boundary,
  // and it may overwrite the unused bytes of the last word.
  bool owns_words = true;
};

using MaybeRecipe = std::optional<Recipe>;

// A step that needs a shader, as it is passed to `recipe_of`.
struct Request {
  const Entry& entry;
  const fb::StepT& step;
  const std::uint8_t* params;
  Footprint footprint;
  const VulkanOptions& options;

  bool takes(Type type, std::size_t input = 0) const { return entry.inputs.at(input) == type; }
  // Returns the offset of `field` within the step's parameter block, in 32-bit words.
  std::uint32_t word_of(const void* field) const {
    return static_cast<std::uint32_t>(static_cast<const std::uint8_t*>(field) - params) / 4;
  }
  // Returns whether input number `input` starts at a multiple of four elements. With no argument,
  // it asks about the output.
  bool starts_at_quad(std::optional<std::size_t> input = {}) const;
  // Returns the type code that values.glsl uses for the kernel's input number `input`.
  std::uint32_t type_of_input(std::size_t input = 0) const;
};

// Returns a tiling of `layers` matrices of `rows` x `columns`, in which each invocation computes
// one tile of `each_rows` x `each_columns`.
inline fb::Tiling tiles(std::uint32_t layers, std::uint32_t rows, std::uint32_t columns,
                        std::uint32_t each_rows, std::uint32_t each_columns) {
  return {layers, rows, columns, each_rows, each_columns, 0, 0, false};
}

// Returns a tiling in which each invocation writes one 32-bit word of the output, or one element if
// elements are larger than a word.
fb::Tiling words(const Request& request);

// Returns a tiling in which each invocation reads one of `count` elements, and may write anywhere
// in the output.
inline fb::Tiling scattered(std::uint32_t count) { return {1, 1, count, 1, 1, 0, 0, true}; }

// Returns the iterations to count for a loop whose body runs `turns` times. The loop's test runs
// once more than its body, and a driver may count that too.
inline std::uint64_t loop_of(std::uint64_t turns) { return turns + 1; }

// Returns the recipe of a shader that is built on results.glsl, and so computes a dense output one
// element at a time. `iterations` is the number of loop iterations for each element.
Recipe each_result(const Request& request, std::string_view module, Constants constants,
                   std::uint64_t iterations = 0);

// Sets element `index` of `array`, a constant array that the GLSL declares with FROZEN_ARRAY.
void set(Constants& constants, std::string_view array, std::size_t index, Word value);

// These return the codes that values.glsl uses for an element type and for the kernel's function.
std::uint32_t code_of(Type type);
std::uint32_t operation_of(const Request& request);

// Returns the constants of lines.glsl for a tensor that is viewed as [outer][count][inner].
Constants line_constants(std::uint32_t outer, std::uint32_t count, std::uint32_t inner = 1);
// Returns the constants of requantize.glsl for a kernel that has a single multiplier, or no
// constants if `p` is null.
Constants scaling_of(const fb::Requantization* p);
Constants constants_of(const fb::Requantization& p);
Constants constants_of(Axes axes);
Constants constants_of(const Layout& weights);

}  // namespace ingot::spirv
