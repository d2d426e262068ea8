// The input and output transforms of a 3 x 3 convolution by Winograd's method, for output tiles of
// 2 x 2 or 4 x 4 pixels.
#pragma once

#include "kernels/layout/window.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::conv {

// Winograd's interpolation points. A 2 x 2 tile uses 0, 1, -1 and infinity. A 4 x 4 tile uses 0,
// infinity, +-`kNear` and +-`kFar`, which give a rounding error several times smaller than the
// usual +-1 and +-2.
inline constexpr float kNear = 0.625F;
inline constexpr float kFar = 1.5F;

// Returns the number of inputs that `tile` outputs read along one axis. This is also the number of
// interpolation points along that axis.
constexpr std::uint32_t count_points(std::uint32_t tile) { return tile + 2; }

// The arguments for transforming all the channels of one tile.
struct WinogradTile {
  const float* from;
  float* to;
  std::uint32_t channels;
  std::size_t point_stride;
  // `corner` is the element offset of the tile's top left pixel in the image. It wraps around if
  // that pixel is before the image's start. `rows` and `columns` give the part of the tile that is
  // inside the image.
  std::size_t corner;
  std::size_t line_stride;
  Range rows;
  Range columns;
  // `bias` and `residual` may each be null.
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

// Selects the input transform or the output transform.
enum class Side : std::uint8_t { kIn, kOut };

struct WinogradLoops {
  using Transform = void (*)(const WinogradTile& tile);
  // Each array has the input transform and then the output transform, indexed by `Side`.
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
