// The checks behind `Plan::open`, each of which requires the one before.
#pragma once

#include <ingot/plan.h>

namespace ingot {

// The header, the checksum and the FlatBuffers structure.
Status verify_container(std::span<const std::byte> bytes);

// That inputs, outputs, steps and the self-test keep inside their operands and regions.
Status verify_contents(const Plan& plan, const PlanLimits& limits);

}  // namespace ingot
