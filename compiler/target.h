// The machines that a plan can be tuned for. A plan runs on any machine, and fastest on its target.
#pragma once

#include <ingot/isa.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace ingot {

struct Target {
  std::string_view name;
  std::uint32_t pointer_bytes;
  // Large tensors start at a multiple of this.
  std::uint32_t cache_line_bytes;
  // The panel width of float32 weights.
  std::uint32_t float_width;
  // The panel width of int8 weights, and how many of a column's lie together.
  std::uint32_t int8_width = 1;
  std::uint32_t int8_depth_log2 = 0;
  // Whether it has the SIMD variants of application CPUs, which want scratch.
  bool has_simd;
  // For a Cortex-M: its variants, if it has any.
  Isa core_isa = Isa::kPortable;
  // Its kernels do about so many multiply-accumulates for each instruction, at best.
  std::uint32_t products_per_instruction = 1;

  // The least is what any element or parameter block needs.
  constexpr std::size_t alignment_for(std::size_t bytes) const {
    return bytes >= 1024 ? cache_line_bytes : 8;
  }
};

std::span<const Target> all_targets();

// "host" is the target that this program runs on. Throws for an unknown name.
const Target& find_target(std::string_view name);

}  // namespace ingot
