// The options that tune the Vulkan shaders of a plan.
#pragma once

#include <cstdint>

namespace ingot {

struct VulkanOptions {
  // The number of invocations in a workgroup: a power of two, at most 128.
  std::uint32_t group_size = 64;
  // The largest output tile that one invocation computes in a matmul or convolution: up to 8 rows,
  // and 4, 8, 12 or 16 columns. The default tile's accumulators fit in the registers of small GPUs.
  std::uint32_t tile_rows = 4;
  std::uint32_t tile_columns = 8;
  // Whether a matmul's workgroup stages blocks of its operands in shared memory, which suits
  // desktop GPUs.
  bool uses_shared_memory = false;
  // A test mode for checking which invocation writes which word. Instead of storing a result, each
  // invocation adds its own index plus one to the output word.
  bool marks_writers = false;
};

}  // namespace ingot
