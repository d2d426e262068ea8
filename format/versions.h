// The format version that a plan needs. Each group in kernels/*/entries.def states its own.
#pragma once

#include <cstdint>

namespace ingot {
namespace fb {
struct PlanT;
}

// The lowest format version that holds all that the plan uses. A feature that needs a later format
// raises the result here, and only for the plans that use it. Format 1 holds every feature so far.
constexpr std::uint32_t lowest_format(const fb::PlanT& /*plan*/) { return 1; }

}  // namespace ingot
