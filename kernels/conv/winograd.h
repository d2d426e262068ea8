// The two ends of a 3 x 3 convolution by Winograd's method, for tiles of 2 or 4 outputs a side.
#pragma once

#include "kernels/layout/window.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::conv {

// A tile of 2 interpolates at 0, 1, -1 and infinity. A tile of 4 interpolates at 0, infinity, and
// these two points with either sign, which lose several times less to rounding than 1 and 2 do.
inline constexpr float kNear = 0.625F;
inline constexpr float kFar = 1.5F;

// How many inputs a tile of so many outputs reads along one axis, and how many points it has there.
constexpr std::uint32_t count_points(std::uint32_t tile) { return tile + 2; }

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

enum class Side : std::uint8_t { kIn, kOut };

struct WinogradLoops {
  using Transform = void (*)(const WinogradTile& tile);
  // For each `Side`.
  std::array<Transform, 2> tile_of_2;
  std::array<Transform, 2> tile_of_4;
};
INGOT_VARIANTS(WinogradLoops, winograd_loops_for)

template <std::uint32_t kTile, Side kSide>
struct Winograd {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::conv
