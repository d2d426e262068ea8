#pragma once

#include "kernels/common/window.h"
#include "kernels/simd/variants.h"

namespace ingot::kernels::conv {

// The points of interpolation are 0, infinity, and these two with either sign. They lose several
// times less to rounding than 1 and 2 do.
inline constexpr float kNear = 0.625F;
inline constexpr float kFar = 1.5F;
inline constexpr std::uint32_t kTileSide = 4;
inline constexpr std::uint32_t kPoints = 6;

// One tile, in all its channels.
struct WinogradTile {
  const float* from;
  float* to;
  std::uint32_t channels;
  std::size_t point_stride;
  // Where in the image its corner is, which wraps around if that lies before it; and which of its
  // pixels lie inside.
  std::size_t corner;
  std::size_t line_stride;
  Range rows;
  Range columns;
  // These may be null.
  const float* bias;
  const float* residual;
  float min;
  float max;

  bool has(std::uint32_t y, std::uint32_t x) const {
    return y - rows.begin < rows.size() && x - columns.begin < columns.size();
  }
  std::size_t at(std::size_t y, std::size_t x, std::size_t channel) const {
    return corner + y * line_stride + x * channels + channel;
  }
};

struct WinogradLoops {
  void (*in)(const WinogradTile& tile);
  void (*out)(const WinogradTile& tile);
};
INGOT_VARIANTS(WinogradLoops, winograd_loops_for)

enum class Side : std::uint8_t { kIn, kOut };

template <Side kSide>
struct Winograd {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::conv
