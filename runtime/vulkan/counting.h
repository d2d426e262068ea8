// Rewrites a SPIR-V shader so that each workgroup increments a counter when it finishes, which lets
// the host verify that a dispatch completed (see receipts.h). The backend does this when it loads a
// plan, so it works for plans from every release. The added code is equivalent to this GLSL:
//
//   layout(binding = 0) buffer Receipts { layout(offset = 4) uint counters[]; };
//   void main() {
//     original_main();
//     memoryBarrierBuffer();
//     barrier();
//     if (gl_LocalInvocationIndex == 0) atomicAdd(counters[this_step], 1);
//   }
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot::vulkan {

// The maximum number of 32-bit words that `add_counting` adds to a module.
inline constexpr std::size_t kCountingWords = 160;

// Writes a copy of `module` with the counting code added to `room`, and returns the part of `room`
// that was used. The result is empty if `room` is too small, or if `module` does not have exactly
// one entry point and the push constants that interface.h describes.
std::span<const std::uint32_t> add_counting(std::span<const std::uint32_t> module,
                                            std::span<std::uint32_t> room);

}  // namespace ingot::vulkan
