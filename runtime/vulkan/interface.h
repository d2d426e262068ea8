// The binary interface between the compiler, a plan's shaders and the Vulkan backend.
// kernels/glsl/operands.glsl declares the same interface in GLSL. Deployed plans depend on all of
// these definitions.
#pragma once

#include <ingot/kernel.h>

#include <array>
#include <cstdint>

#include "format/plan_generated.h"

namespace ingot::vulkan {

// The maximum workgroup size, shared memory and number of workgroups per axis that any shader uses.
// Vulkan 1.1 guarantees that a device supports these values.
inline constexpr std::uint32_t kMaxInvocations = 128;
inline constexpr std::uint32_t kMaxSharedBytes = 16 * 1024;
inline constexpr std::uint32_t kMaxGroups = 65'535;
// The limit on the total number of loop iterations in one invocation. Lavapipe 22.3 silently exits
// every loop once an invocation reaches this total.
inline constexpr std::uint32_t kMaxIterations = 65'535;

// Shaders use four storage buffers in descriptor set 0. Each memory region is bound as a whole, at
// the binding number that equals its `fb::Region` value. Binding 0, the value of `Region::None`,
// holds the status word through which shaders report invalid data.
inline constexpr std::uint32_t kBindings = 4;
inline constexpr std::uint32_t kStatusBinding = 0;
// Returns the binding of the buffer that holds `region`. External inputs and outputs are copied
// into the arena's buffer, starting at the first multiple of kAlignment after the arena.
constexpr std::uint32_t binding_of(fb::Region region) {
  return static_cast<std::uint32_t>(region == fb::Region::External ? fb::Region::Arena : region);
}
// The initial value of the status word. A shader that finds invalid data lowers the word to the
// index of its step. The rest of the status buffer is private to the backend (see receipts.h).
inline constexpr std::uint32_t kNoFault = UINT32_MAX;

// The push constants of every dispatch. Each offset is in bytes from the start of the buffer that
// holds the operand.
struct PushConstants {
  std::array<std::uint32_t, kMaxInputs> input_offsets;
  std::uint32_t output_offset;
  std::uint32_t params_offset;
  std::uint32_t step;
};
static_assert(sizeof(PushConstants) == 36);

}  // namespace ingot::vulkan
