// The interface between the softmax kernels and their SIMD inner loops. A line is the sequence of
// elements that one softmax normalises. A power is the exponential of an element minus the line's
// maximum.
#pragma once

#include <cstdint>

#include "kernels/math/requantize.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::softmax {

// A group of `width` neighbouring lines. Each line has `count` elements, which are `stride` apart.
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
  // Normalises `width` short lines that are stored one after another. Each line is contiguous, and
  // has at most `kShortLine` elements.
  void (*normalize_short)(const Group& group);
};
INGOT_VARIANTS(Loops, loops_for)

// The number of integer bits in a sum of int8 softmax's exponentials. Each exponential has 31
// fraction bits, and is shifted right by this many bits before it is added.
inline constexpr std::int32_t kSumIntegerBits = 12;

struct Int8Line {
  const std::int8_t* input;
  std::int8_t* output;
  std::uint32_t count;
  const std::int32_t* powers;
  std::int32_t largest;
};

// The three passes of int8 softmax over a line: find the maximum, sum the exponentials, and scale
// each exponential into a result.
struct Int8Loops {
  std::int32_t (*largest_of)(const Int8Line& line);
  std::uint64_t (*sum_powers)(const Int8Line& line);
  void (*scale_powers)(const Int8Line& line, const Requantizer& requantize);
};
INGOT_VARIANTS(Int8Loops, int8_loops_for)
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern constinit const Int8Loops kMcuInt8Loops;

}  // namespace ingot::kernels::softmax
