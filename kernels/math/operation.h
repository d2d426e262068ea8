// The operations with which the reduce, scan and scatter kernels accumulate elements.
#pragma once

#include <cstdint>

namespace ingot::kernels {

// Selects how `combine`, in kernels/math/combine.h, merges two elements into one.
enum class Operation : std::uint8_t { kSum, kMean, kProduct, kMin, kMax };

}  // namespace ingot::kernels
