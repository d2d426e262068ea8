// The targets, which are the machines that a plan can be tuned for. A plan runs on any machine, and
// fastest on its target. toolchains/targets.json has an entry for each target, whose fields are the
// members of `Target`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/simd/features.h"

namespace ingot {

// Describes one target. A default `Target` is the portable one. It has no optimised kernel
// variants, so its weights need no padding and its steps need no scratch.
struct Target {
  std::string_view name = "portable";
  // A preprocessor condition that is true in a build for this target. The Cortex-M7 and M33 have
  // none, because their builds are detected as the Cortex-M4 and get the same plans.
  std::string_view detect;

  // The instruction sets for which the target has kernel variants, as `--isa` names them. Those in
  // `int8_product_isas` have their own variants only of the int8 multiply-accumulate loops, and use
  // the last entry of `isas` for all other loops.
  std::vector<std::string_view> isas;
  std::vector<std::string_view> int8_product_isas;
  // The union of the features of all the target's instruction sets. It is computed, and is not a
  // field of targets.json.
  Features features = 0;
  // Set only for an application CPU. `simd_macro` is the macro that enables the choice of SIMD
  // variants at run time. `simd_condition`, if not empty, is a further preprocessor condition that
  // a build must meet to have those variants.
  std::string_view simd_macro;
  std::string_view simd_condition;

  std::uint32_t pointer_bytes = 4;
  // Tensors of 1024 bytes or more are aligned to this many bytes.
  std::uint32_t cache_line_bytes = 16;
  // The number of arena bytes that can be expected to stay in the second-level caches: a shared
  // amount, plus an amount for each thread. Both are zero on a microcontroller.
  std::size_t shared_cache_bytes = 0;
  std::size_t cache_bytes_per_thread = 0;
  // The number of columns in one panel of packed float32 weights. The packing of int8 weights comes
  // from the kernel variants' own tables instead.
  std::uint32_t float32_panel_width = 1;
  // The approximate number of multiply-accumulates that the target's kernels do in one instruction,
  // at best.
  std::uint32_t products_per_instruction = 1;
  // The approximate number of instructions that the runtime takes to start a step.
  std::uint32_t step_cost = 0;
  // Which column of tools/report/unit_costs.def has this core's costs, counted from
  // 1. It is zero if the target's instructions are not estimated.
  std::uint32_t cost_column = 0;

  // The prefix of the names of Debian's compilers for this target, such as "arm-none-eabi-".
  std::string_view compiler_prefix;
  // The compiler flags that select the core, and its float ABI. Both are set only for bare-metal
  // targets. The float ABI is "hard" if the core has an FPU.
  std::string_view machine_flags;
  std::string_view float_abi;
  // The flags with which Debian's compiler finds its C library, if it needs any. Such a compiler
  // has no C++ library, so an export for the target brings the parts that it needs.
  std::string_view c_library_flags;
  // The flags with which that compiler links an export's example, on bare metal.
  std::string_view link_flags = "--specs=nosys.specs";

  bool is_bare_metal() const { return !machine_flags.empty(); }
  bool has_caches() const { return shared_cache_bytes != 0; }
  std::size_t cache_bytes_for(std::size_t threads) const {
    return shared_cache_bytes + cache_bytes_per_thread * threads;
  }
  // Returns the alignment for a tensor of `bytes` bytes. A large tensor is aligned to a cache line.
  // A small one gets 8 bytes, which is enough for any element type or parameter block.
  std::size_t alignment_for(std::size_t bytes) const {
    return bytes >= 1024 ? cache_line_bytes : 8;
  }
};

std::span<const Target> all_targets();

// Returns the target called `name`, and throws if there is none. The name "host" means the target
// that this program runs on.
const Target& find_target(std::string_view name);
// Returns the target called `name`, or null if there is none, as can happen with a plan from a
// later release.
const Target* find_known_target(std::string_view name);

}  // namespace ingot
