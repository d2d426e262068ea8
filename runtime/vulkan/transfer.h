// The copies that a submit makes. Each is a dispatch, because a copy command could not show that it
// had finished.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/rounding.h"
#include "runtime/vulkan/transfer_shader.h"

namespace ingot::vulkan {

// A send goes from a staging buffer to the device's, and a fetch the other way. The carry goes from
// one half of the state's buffer to the other.
struct Route {
  enum Direction : std::uint8_t { kCarry, kSend, kFetch };

  Direction direction;
  fb::Region region;
  std::string_view name;
};

inline constexpr std::array<Route, 6> kRoutes{{
    {Route::kCarry, fb::Region::State, "the copy of the state"},
    {Route::kSend, fb::Region::Constants, "the upload of the constants"},
    {Route::kSend, fb::Region::Arena, "the upload of the inputs"},
    {Route::kSend, fb::Region::State, "the upload of the state"},
    {Route::kFetch, fb::Region::Arena, "the download of the results"},
    {Route::kFetch, fb::Region::State, "the download of the state"},
}};

// Offsets and counts are in units of kTransferBytes.
struct Transfer {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t count = 0;

  // The units that hold some bytes, to the same place in another buffer.
  static Transfer covering(Range bytes) {
    const std::uint32_t first = bytes.begin / kTransferBytes;
    return {first, first, divide_up(bytes.end, kTransferBytes) - first};
  }

  std::uint32_t groups_x() const {
    return divide_up(std::min(count, kTransferRow), kTransferGroupSize);
  }
  std::uint32_t groups_y() const { return divide_up(count, kTransferRow); }
};
static_assert(kAlignment % kTransferBytes == 0, "buffers hold whole units");

// One for each route, which is empty if the submit does not use that.
using Transfers = std::array<Transfer, kRoutes.size()>;

}  // namespace ingot::vulkan
