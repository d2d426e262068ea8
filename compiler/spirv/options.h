#pragma once

#include <cstdint>

namespace ingot {

struct VulkanOptions {
  enum class MatmulTiles : std::uint8_t {
    kRegister,  // Wins on software drivers and suits Mali.
    kShared,    // Suits desktop GPUs.
  };

  MatmulTiles matmul_tiles = MatmulTiles::kRegister;
};

}  // namespace ingot
