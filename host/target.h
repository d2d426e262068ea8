// The machines that a plan can be tuned for. A plan runs on any machine, and fastest on its target.
// toolchains/targets.json has a row for each, with the members of `Target` as its fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/simd/features.h"

namespace ingot {

// The default has no variants, so its weights need no padding and its steps no scratch.
struct Target {
  std::string_view name = "portable";
  // A preprocessor condition that holds in a build for this target. The Cortex-M7 and M33 have
  // none, because their builds count as the M4's and get the same plans.
  std::string_view detect;

  // The instruction sets that it has variants for, as `--isa` names them. Those in the second list
  // have only the int8 products, and share the other loops with the last of the first.
  std::vector<std::string_view> isas;
  std::vector<std::string_view> int8_product_isas;
  // All that those sets have together. This is not in the file.
  Features features = 0;
  // For an application CPU: the macro that switches on its run-time choice of variants, and any
  // further condition for that.
  std::string_view simd_macro;
  std::string_view simd_condition;

  std::uint32_t pointer_bytes = 4;
  // Large tensors start at a multiple of this.
  std::uint32_t cache_line_bytes = 16;
  // How much of an arena stays in the second-level caches. Both are zero on a microcontroller.
  std::size_t shared_cache_bytes = 0;
  std::size_t cache_bytes_per_thread = 0;
  // The columns in a panel of float32 weights. The variants' tables decide the packing of int8.
  std::uint32_t float32_panel_width = 1;
  // Its kernels do at best about this many multiply-accumulates for each instruction.
  std::uint32_t products_per_instruction = 1;
  // About how many instructions it takes to start a step.
  std::uint32_t step_cost = 0;

  // The start of the names of Debian's compilers for it, such as "arm-none-eabi-".
  std::string_view compiler_prefix;
  // These two are set for bare metal alone. The float ABI is "hard" if the core has an FPU.
  std::string_view machine_flags;
  std::string_view float_abi;

  bool is_bare_metal() const { return !machine_flags.empty(); }
  bool has_caches() const { return shared_cache_bytes != 0; }
  std::size_t cache_bytes_for(std::size_t threads) const {
    return shared_cache_bytes + cache_bytes_per_thread * threads;
  }
  // Small tensors get 8 bytes, which is enough for any element or parameter block.
  std::size_t alignment_for(std::size_t bytes) const {
    return bytes >= 1024 ? cache_line_bytes : 8;
  }
};

std::span<const Target> all_targets();

// "host" is the target that this program runs on. Throws for an unknown name.
const Target& find_target(std::string_view name);
// Gives null for an unknown name, such as that in a plan from a later release.
const Target* find_known_target(std::string_view name);

}  // namespace ingot
