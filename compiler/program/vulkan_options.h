#pragma once

#include <cstdint>

namespace ingot {

struct VulkanOptions {
  // Invocations in a workgroup: a power of two, up to 128.
  std::uint32_t group_size = 64;
  // The most of a product that an invocation computes: up to 8 rows, and 4, 8, 12 or 16 columns.
  // The default's sums fit the registers of small GPUs.
  std::uint32_t tile_rows = 4;
  std::uint32_t tile_columns = 8;
  // Whether a matmul's workgroup copies slabs to shared memory, which suits desktop GPUs.
  bool uses_shared_memory = false;
  // For checking the tile map: in place of storing a result, an invocation adds its own number,
  // counting from one, to the word.
  bool signs_words = false;
};

}  // namespace ingot
