// The validation that `Plan::open` performs. `verify_container` must succeed before
// `verify_contents` is called.
#pragma once

#include <ingot/plan.h>

namespace ingot {

// Checks a plan's header, its checksum and the structure of its FlatBuffer.
Status verify_container(std::span<const std::byte> bytes);

// Checks that the plan's inputs, outputs, steps and self-test access only memory inside their
// operands and regions, and that the plan's work is within `limits`.
Status verify_contents(const Plan& plan, const PlanLimits& limits);

}  // namespace ingot
