// Which firmware can run a plan: its format version, and the kernels that came after that format.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace ingot {
namespace fb {
struct PlanT;
}

// The lowest format version that holds all that the plan uses. A feature that needs a later format
// raises the result here, and only for the plans that use it. Format 1 holds every feature so far.
constexpr std::uint32_t lowest_format(const fb::PlanT& /*plan*/) { return 1; }

// The kernels that the first release of format 1 lacks. A test holds this list to that release's
// frozen plans.
inline constexpr std::array<std::string_view, 2> kLaterKernels{"conv_winograd2_in_f32",
                                                               "conv_winograd2_out_f32"};

// Whether all firmware that opens plans of format 1 can have this kernel.
constexpr bool is_in_format_1(std::string_view kernel) {
  return std::ranges::find(kLaterKernels, kernel) == kLaterKernels.end();
}

}  // namespace ingot
