// The interface between the elementwise kernels and their inner loops.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/math/requantize.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::elementwise {

// The arguments of an inner loop: `count` consecutive output elements and their inputs. An input's
// stride is 1, or 0 to broadcast a single element.
struct Row {
  const void* context;  // The `context` that the kernel passed to `run_rows`.
  std::array<const std::byte*, 3> inputs;
  std::array<std::uint32_t, 3> strides;
  std::byte* output;
  std::uint32_t count;
};

// Computes one `Row`. Returns false if an input element is outside the function's domain.
using RowFunction = bool (*)(const Row& row);

enum class QuantizedFunction : std::uint8_t { kAdd, kSub, kMul, kPrelu };
inline constexpr int kSumHeadroomBits = 20;

// The zero points and scale factors of a `QuantizedFunction`, passed as `Row::context`.
struct Quantized {
  std::int32_t a_zero_point;
  std::int32_t b_zero_point;
  std::array<Requantizer, 3> factors;
};

// The conversions that stand between the layers of a quantised model.
enum class Conversion : std::uint8_t {
  kQuantizeEven,
  kDequantize,
  kInt32ToFloat,
  kQuantizeEven16,
  kDequantize16
};

struct Loops {
  // An array with one row function for each of `VectorFunctions`, in order.
  const RowFunction* float_rows;
  std::array<RowFunction, 4> quantized_rows;
  // A row function for each `Conversion`. Only the first input may vary along the row. Each returns
  // false, having written nothing, if it cannot take the row.
  std::array<RowFunction, 5> conversion_rows;
  // Chooses between two inputs of 32 bits by a bool.
  RowFunction select_row;
  // Maps a prefix of the `count` input bytes through `table`, and returns the prefix's length,
  // which depends on the instruction set. The caller maps the remaining bytes.
  std::uint32_t (*look_up)(const std::uint8_t* table, const std::uint8_t* input,
                           std::uint32_t count, std::uint8_t* output);
};
INGOT_VARIANTS(Loops, loops_for)

// The variants for a microcontroller. A quantised row has one for each rounding rule.
template <QuantizedFunction kFunction>
[[gnu::flatten]] bool rounding_twice_on_mcu(const Row& row);
template <QuantizedFunction kFunction>
[[gnu::flatten]] bool rounding_to_even_on_mcu(const Row& row);
template <bool kTakesLargest>
[[gnu::flatten]] bool int8_extremes_on_mcu(const Row& row);
bool clamp_floats_on_mcu(const Row& row);
void look_up_on_mcu(const std::uint8_t* table, const std::uint8_t* input, std::uint32_t count,
                    std::uint8_t* output);

}  // namespace ingot::kernels::elementwise
