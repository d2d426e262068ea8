#pragma once

#include <cstdint>

#include "kernels/math/requantize.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::softmax {

// `width` neighbouring lines, each of `count` elements `stride` apart.
struct Group {
  const float* input;
  float* output;
  std::uint32_t count;
  std::uint32_t stride;
  std::uint32_t width;
  bool log;
};

inline constexpr std::uint32_t kShortLine = 10;

struct Loops {
  void (*normalize)(const Group& group);
  // For `width` contiguous lines of at most kShortLine, one after another.
  void (*normalize_short)(const Group& group);
};
INGOT_VARIANTS(Loops, loops_for)

// The bits that a power loses when it is summed.
inline constexpr std::int32_t kSumIntegerBits = 12;

struct Int8Line {
  const std::int8_t* input;
  std::int8_t* output;
  std::uint32_t count;
  const std::int32_t* powers;
  std::int32_t largest;
};

// The three passes over a line.
struct Int8Loops {
  std::int32_t (*largest_of)(const Int8Line& line);
  std::uint64_t (*sum_powers)(const Int8Line& line);
  void (*scale_powers)(const Int8Line& line, const Requantizer& requantize);
};
INGOT_VARIANTS(Int8Loops, int8_loops_for)

}  // namespace ingot::kernels::softmax
