#pragma once

#include <cstdint>

namespace ingot::kernels {

// How "kernels/math/combine.h" makes one element of two.
enum class Operation : std::uint8_t { kSum, kMean, kProduct, kMin, kMax };

}  // namespace ingot::kernels
