// The last stage of an int8 product on a microcontroller. The inner loops leave blocks of int32
// sums on the stack, and this adds their bias, requantises them and stores the results.
#pragma once

#include <ingot/kernel.h>

#include <array>

#include "kernels/math/requantize.h"
#include "kernels/mcu/paths.h"

namespace ingot::mcu {

// The channels and rows of a buffer of sums on the stack. A block of one row may fill all of it.
inline constexpr std::uint32_t kChunk = 16;
inline constexpr std::uint32_t kMostRows = kIsa == Isa::kRiscv ? 4 : 3;
using SumBuffer = std::array<std::int32_t, std::size_t{kMostRows} * kChunk>;

constexpr std::uint32_t most_channels(std::uint32_t rows) {
  return rows == 1 ? kMostRows * kChunk : kChunk;
}

// A block of sums. Its rows start kChunk elements apart.
struct Sums {
  std::int32_t* values;
  std::uint32_t rows;
  std::uint32_t channels;
  std::uint32_t first_channel;  // The first channel's index in the bias and the factors.
  std::size_t first_result;     // The first sum's index in the output.
};

// Where a step's sums go, and how they become results.
struct Output {
  // Prepares for int8 results. It chooses the fastest loop that suits all of `channels`.
  Output(std::int8_t* start, std::size_t row_stride, const std::int32_t* own_bias,
         const Requantizer& requantizer, Range channels);
  // Prepares for int32 results, which are not requantised.
  Output(std::int32_t* start, std::size_t row_stride, const std::int32_t* own_bias);

  void write(const Sums& sums) const { writer(sums, *this); }
  // Must be called after a rectangle of results is written. It applies a clamp that is narrower
  // than int8, if the loops have left that out.
  void finish(std::size_t first_result, std::uint32_t rows, std::uint32_t channels) const {
    if (!lacks_clamp) return;
    enter(Path::kNarrowClamp);
    clamp(first_result, rows, channels);
  }
  void clamp(std::size_t first_result, std::uint32_t rows, std::uint32_t channels) const;

  void* results;
  std::size_t stride;
  const std::int32_t* bias;  // May be null.
  const Requantizer* requantize = nullptr;
  // Whether there is a bias, and the fastest loops can take every factor. See `mcu::is_plain`.
  bool is_plain = false;
  bool lacks_clamp = false;
  void (*writer)(const Sums& sums, const Output& output);
};

}  // namespace ingot::mcu
