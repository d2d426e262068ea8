// Describes the copies between buffers that a submission makes. Each copy is a dispatch of the
// transfer shader, because a Vulkan copy command could not count its workgroups to prove that it
// completed.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/rounding.h"
#include "runtime/vulkan/transfer_shader.h"

namespace ingot::vulkan {

// The source and destination of one kind of copy. kSend copies from a staging buffer to the device
// buffer, and kFetch copies back. kCarry copies the model's state from one half of the state buffer
// to the other.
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

// The range that one copy moves. The offsets and the count are in units of kTransferBytes.
struct Transfer {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t count = 0;

  // Returns the smallest transfer that covers `bytes`, and that has the same offset in the source
  // and destination buffers.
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

// The transfers of one submission, indexed like kRoutes. An unused route has a count of zero.
using Transfers = std::array<Transfer, kRoutes.size()>;

}  // namespace ingot::vulkan
