// Decides which format version a plan needs. The version that a kernel needs is stated separately,
// by its group in kernels/*/entries.def.
#pragma once

#include <cstdint>

namespace ingot {
namespace fb {
struct PlanT;
}

// Returns the lowest format version that supports every feature that the plan uses. So far that is
// always 1. A future feature should raise the result here only for the plans that use it.
constexpr std::uint32_t lowest_format(const fb::PlanT& /*plan*/) { return 1; }

}  // namespace ingot
