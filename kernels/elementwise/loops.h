#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/math/requantize.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::elementwise {

// A run of elements. An input's stride is 1, or 0 to repeat one element.
struct Row {
  const void* context;  // What the entry gave to `run_rows`.
  std::array<const std::byte*, 3> inputs;
  std::array<std::uint32_t, 3> strides;
  std::byte* output;
  std::uint32_t count;
};

// False if an element is outside the function's domain.
using RowFunction = bool (*)(const Row& row);

enum class QuantizedFunction : std::uint8_t { kAdd, kSub, kMul, kPrelu };
inline constexpr int kSumHeadroomBits = 20;

// The context of those functions.
struct Quantized {
  std::int32_t a_zero_point;
  std::int32_t b_zero_point;
  std::array<Requantizer, 3> factors;
};

struct Loops {
  // One for each of `VectorFunctions`.
  const RowFunction* float_rows;
  std::array<RowFunction, 4> quantized_rows;
  // Translates as many of the first bytes as suits the instruction set, and says how many.
  std::uint32_t (*look_up)(const std::uint8_t* table, const std::uint8_t* input,
                           std::uint32_t count, std::uint8_t* output);
};
INGOT_VARIANTS(Loops, loops_for)

// For Cortex-M: takes as many of the first elements of a quantised sum as suits it, and says how
// many.
std::uint32_t add_on_core(const Row& row);

}  // namespace ingot::kernels::elementwise
