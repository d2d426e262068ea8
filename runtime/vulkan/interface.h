// What the compiler, a plan's shaders and the backend agree on. kernels/glsl/operands.glsl is the
// shaders' side. Flashed plans depend on all of it.
#pragma once

#include <ingot/kernel.h>

#include <array>
#include <cstdint>

#include "format/plan_generated.h"

namespace ingot::vulkan {

// No shader asks for more than these, which Vulkan 1.1 guarantees.
inline constexpr std::uint32_t kMaxInvocations = 128;
inline constexpr std::uint32_t kMaxSharedBytes = 16 * 1024;
inline constexpr std::uint32_t kMaxGroups = 65'535;
// Lavapipe 22.3 silently leaves every loop once an invocation has made this many iterations in all.
inline constexpr std::uint32_t kMaxIterations = 65'535;

// Storage buffers of set 0. A region is bound whole, at its `fb::Region` number, and the status
// word takes the place of `Region::None`.
inline constexpr std::uint32_t kBindings = 4;
inline constexpr std::uint32_t kStatusBinding = 0;
// External inputs and outputs are copied to the arena's buffer, from the next multiple of
// kAlignment on.
constexpr std::uint32_t binding_of(fb::Region region) {
  return static_cast<std::uint32_t>(region == fb::Region::External ? fb::Region::Arena : region);
}
// A shader that meets bad data lowers the status word from this to its step. The words after it are
// the backend's own (receipts.h).
inline constexpr std::uint32_t kNoFault = UINT32_MAX;

// Offsets are in bytes, from the start of each operand's buffer.
struct PushConstants {
  std::array<std::uint32_t, kMaxInputs> input_offsets;
  std::uint32_t output_offset;
  std::uint32_t params_offset;
  std::uint32_t step;
};
static_assert(sizeof(PushConstants) == 36);

}  // namespace ingot::vulkan
