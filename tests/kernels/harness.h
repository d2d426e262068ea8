// The harness that all kernel tests use. It gives each operand exactly the bytes that the kernel's
// footprint declares, next to a guard page. It checks every SIMD variant and shader against the
// portable kernel's result.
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
  // The bytes of each input, by position. An input that the kernel does not use is empty.
  std::vector<Bytes> inputs;
  // The error allowed in each element of a float32 output, relative to 1 + |expected|. If it is
  // zero, the outputs must be bit-identical.
  float tolerance = 0;
  // The scratch memory that the compiler would reserve for this step. The SIMD variants are run
  // both with and without it.
  std::size_t scratch_bytes = 0;
  // Describes the case in failure messages.
  std::string label;
};

struct Outcome {
  Status status;
  // The whole output buffer. Any byte that the kernel did not write is `kJunk`.
  Bytes output;
};
inline constexpr std::byte kJunk{0xA5};

Footprint measure(const Kernel& kernel, const Bytes& params);

// Runs `test` on every available instruction set, and as a shader in builds that have Vulkan.
// Checks that all the results agree, and returns the portable kernel's outcome.
Outcome run_everywhere(const KernelCase& test);

// Checks that `got` has the status of `expected`, and the same output to within `test.tolerance`.
// `variant` names what is being compared in failure messages.
void check_same(const KernelCase& test, const Outcome& got, const Outcome& expected,
                const std::string& variant);

// Runs `test` as a Vulkan shader, if its kernel has one, and compares the result with `expected`.
// It is defined only in builds that have both the compiler and Vulkan.
void check_shaders(const KernelCase& test, const Outcome& expected);

// Writes `test` into `folder` as a plan of one step. In builds that have both the compiler and
// Vulkan, the harness calls it for every case if the environment variable INGOT_RECORD names a
// folder.
void record_case(const KernelCase& test, const Outcome& expected, const std::string& folder);

template <typename T>
std::vector<T> as(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

// A random number generator whose sequence depends only on its seed, and so is the same on every
// machine and in every run.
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
  // Returns `count` random int8 values. One call in four returns only -128 and 127, which expose
  // kernels that overflow when they add a pair of products in 16 bits.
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
