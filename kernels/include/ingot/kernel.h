// The contract between the runtime and a kernel, for Ingot's kernels and an application's own.
//
// A kernel sees a parameter block and pointers, never a tensor or the graph. Flashed plans will
// meet variants that are not written yet, so every variant keeps to these rules:
//
// - It touches no byte outside its footprint and its scratch, not even by a vector load.
// - Its output is disjoint from its inputs, or identical to one that the footprint allows.
// - It cuts its work into tiles and runs any range of them, in any order. A tile completes its
//   outputs and leaves nothing in scratch. The plan stores no tile grid.
// - It works with any amount of scratch, none included, by choosing a variant that fits.
#pragma once

#include <ingot/count.h>
#include <ingot/isa.h>
#include <ingot/status.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace ingot {

// Plans, arenas and scratch start at a multiple of this.
inline constexpr std::size_t kAlignment = 16;
inline constexpr std::size_t kMaxInputs = 6;
inline constexpr std::size_t kMaxRank = 8;
// No region is larger, so that any offset fits an int32.
inline constexpr std::uint32_t kMaxRegionBytes = INT32_MAX;

// The leading part of an operand that a kernel touches. An unused operand has no element size.
struct Extent {
  Count elements;
  std::uint8_t element_bytes = 0;  // A power of two, and also the alignment needed.
  bool may_be_output = false;      // For an input: whether the step can run in place on it.
  bool may_have_gaps = false;  // For an output: whether the kernel may leave some of it as it was.

  template <typename T>
  static constexpr Extent of(Count elements) {
    return {elements, sizeof(T)};
  }
  constexpr bool used() const { return element_bytes != 0; }
  std::uint64_t bytes() const { return (elements * element_bytes).value(); }
};

// All that a step touches and does, as its parameters imply. A step with an empty extent does not
// open, so a kernel need not guard against a count of zero that is a factor of one.
struct Footprint {
  std::array<Extent, kMaxInputs> inputs{};
  Extent output;
  Count work;  // Multiply-accumulates, or else elements visited.

  // Whether the step writes only some of its output's elements, as a copy with strides does.
  bool leaves_gaps() const {
    return output.may_have_gaps && output.elements.value() > work.value();
  }
};

// One step's parameters and memory. An unused input is null.
struct Call {
  const std::byte* params = nullptr;
  std::array<const std::byte*, kMaxInputs> inputs{};
  std::byte* output = nullptr;
  std::span<std::byte> scratch;
  Isa isa = Isa::kPortable;

  template <typename T>
  const T* in(std::size_t index) const {
    return reinterpret_cast<const T*>(inputs[index]);
  }
  template <typename T>
  T* out() const {
    return reinterpret_cast<T*>(output);
  }
};

// The half-open range [begin, end).
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  constexpr std::uint32_t size() const { return end - begin; }
};

// The unit of linking: one operation on one combination of types.
struct Kernel {
  // What plans call it: the family, then an underscore and the rest, as in "matmul_f32". A name
  // keeps its meaning for ever. Start an application's own with "app_".
  std::string_view name;
  // Verifies untrusted parameters and fills in their footprint. The other two see only parameters
  // that passed.
  bool (*measure)(std::span<const std::byte> params, Footprint& footprint);
  std::uint32_t (*count_tiles)(const Call& call);
  Status (*run)(const Call& call, Range tiles);

  Status run_all(const Call& call) const { return run(call, {0, count_tiles(call)}); }
};

// The kernels that a program links, in any order. `<ingot/kernels.h>` declares Ingot's own.
using KernelTable = std::span<const Kernel* const>;

// The first kernel of that name, or null.
const Kernel* find_kernel(KernelTable table, std::string_view name);

}  // namespace ingot
