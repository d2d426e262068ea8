// Rewrites a shader so that each of its workgroups counts itself when it has finished. The backend
// does this as it loads a plan, so the plans of every release get it. In GLSL it would read:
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

// The most that a module grows by.
inline constexpr std::size_t kCountingWords = 160;

// Returns the part of `room` that holds the new module. That is empty if the room is too small, or
// if the module lacks the one entry point and the push constants that interface.h describes.
std::span<const std::uint32_t> add_counting(std::span<const std::uint32_t> module,
                                            std::span<std::uint32_t> room);

}  // namespace ingot::vulkan
