// Which shader computes a step, and how. Giving a kernel a shader takes its GLSL, a line in
// CMakeLists.txt, and a case in its family's function.
#pragma once

#include <ingot/kernel.h>

#include <optional>

#include "compiler/spirv/freeze.h"
#include "compiler/spirv/options.h"
#include "runtime/plan_generated.h"

namespace ingot::spirv {

using Module = std::span<const std::uint32_t>;

struct Recipe {
  Module module;
  Constants constants;
  fb::Tiling tiling;
  // At least as many as one invocation makes, in all the loops that are not unrolled.
  std::uint64_t iterations = 0;
  // Whether its output must start at a whole word, and it may write to the end of the last.
  bool owns_words = true;
};

struct Request {
  std::string_view kernel;
  const fb::StepT& step;
  const std::uint8_t* params;
  Footprint footprint;
  const VulkanOptions& options;

  template <typename Params>
  const Params& params_as() const {
    return *flatbuffers::GetRoot<Params>(params);
  }
  // Where something lies in the parameter block, in words.
  std::uint32_t word_of(const void* field) const {
    return static_cast<std::uint32_t>(static_cast<const std::uint8_t*>(field) - params) / 4;
  }
  // Whether an input, or with no position the output, starts at a multiple of four elements.
  bool starts_at_quad(std::optional<std::size_t> input = {}) const;
  // Whether this is one of the words of the kernel's name.
  bool names(std::string_view word) const;
};

using MaybeRecipe = std::optional<Recipe>;

// Nothing if the kernel has no shader.
MaybeRecipe find_recipe(const Request& request);

}  // namespace ingot::spirv
