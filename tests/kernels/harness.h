// The one harness for kernels. It gives each operand exactly the bytes of its footprint, against an
// unmapped page, and holds every SIMD variant and shader to the portable kernel's result.
#pragma once

#include <doctest/doctest.h>
#include <ingot/kernels.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "format/write.h"
#include "host/bytes.h"

namespace ingot::testing {

inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

struct KernelCase {
  const Kernel& kernel;
  Bytes params;
  // Empty for an unused input.
  std::vector<Bytes> inputs;
  // For a float32 output: how far a variant may be off, as a share of 1 + |expected|. With zero,
  // the bytes must be equal.
  float tolerance = 0;
  // What the compiler would reserve. Variants are tried both with it and without.
  std::size_t scratch_bytes = 0;
  // Shown on failure.
  std::string label;
};

struct Outcome {
  Status status;
  // Bytes that the kernel leaves alone are kJunk.
  Bytes output;
};
inline constexpr std::byte kJunk{0xA5};

Footprint measure(const Kernel& kernel, const Bytes& params);

// Checks that all variants agree, and returns the portable kernel's outcome.
Outcome run_everywhere(const KernelCase& test);

// Checks one variant's outcome against the portable kernel's.
void check_same(const KernelCase& test, const Outcome& got, const Outcome& expected,
                const std::string& variant);

// Runs the case as a shader, if its family has one, through `check_same`. Defined in builds with
// both the compiler and Vulkan.
void check_shaders(const KernelCase& test, const Outcome& expected);

// Called for every case in such builds, if INGOT_RECORD names a folder.
void record_case(const KernelCase& test, const Outcome& expected, const std::string& folder);

template <typename T>
std::vector<T> as(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

// The same numbers on every machine and in every run.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  std::uint32_t size(std::uint32_t low, std::uint32_t high) {
    return static_cast<std::uint32_t>(between(low, high));
  }
  std::int8_t int8() { return static_cast<std::int8_t>(between(-128, 127)); }
  bool flip() { return between(0, 1) == 1; }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  std::vector<float> floats(std::size_t count, float bound = 1) {
    std::vector<float> values(count);
    for (float& value : values)
      value = static_cast<float>(between(-(1 << 23), 1 << 23)) * 0x1p-23F * bound;
    return values;
  }
  template <typename T>
  std::vector<T> integers(std::size_t count, std::int64_t low, std::int64_t high) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(between(low, high));
    return values;
  }
  // Any int8 values, or on one draw in four only the two extremes, which overflow a 16-bit pair
  // sum.
  std::vector<std::int8_t> int8s(std::size_t count) {
    if (between(0, 3) != 0) return integers<std::int8_t>(count, -128, 127);
    std::vector<std::int8_t> values(count);
    for (std::int8_t& value : values) value = between(0, 3) != 0 ? -128 : 127;
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ingot::testing
