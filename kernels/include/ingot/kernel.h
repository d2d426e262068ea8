// The contract between the runtime and a kernel, for Ingot's kernels and an application's own.
//
// A kernel sees a parameter block and pointers, never a tensor or the graph. Plans that are already
// flashed must also run on kernel variants written later, so every variant follows these rules:
//
// - It accesses no byte outside its `Footprint` and its scratch, not even with a vector load.
// - Its output either overlaps no input, or has the same address as an input that the footprint
//   marks `may_be_output`.
// - It divides its work into tiles, and can run any range of them in any order. A tile computes its
//   outputs completely and leaves nothing in scratch for another tile. The plan does not store the
//   tiling.
// - It works with any amount of scratch, including none, by choosing an implementation that fits.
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

// The alignment, in bytes, that the addresses of plans, arenas and scratch must have.
inline constexpr std::size_t kAlignment = 16;
inline constexpr std::size_t kMaxInputs = 6;
inline constexpr std::size_t kMaxRank = 8;
// The maximum size of a memory region, such as the arena. It ensures that any offset fits an int32.
inline constexpr std::uint32_t kMaxRegionBytes = INT32_MAX;

// How much of an operand a kernel accesses, counted from the operand's start. `element_bytes` is
// zero for an operand that the kernel does not use.
struct Extent {
  Count elements;
  std::uint8_t element_bytes = 0;  // A power of two. It is also the operand's alignment.
  bool may_be_output = false;      // Inputs only: the step may run in place on this input.
  bool may_have_gaps = false;      // Outputs only: the kernel may leave some elements unwritten.
  // GCC assigns a struct that ends in unnamed padding byte by byte, which takes kilobytes of flash.
  std::array<std::uint8_t, 5> padding{};

  template <typename T>
  static constexpr Extent of(Count elements) {
    return {elements, sizeof(T)};
  }
  constexpr bool used() const { return element_bytes != 0; }
  std::uint64_t bytes() const { return (elements * element_bytes).value(); }
};

// How `Plan::open` checks loops and repeats of bands. It reaches this code only through the kernels
// that end them, so firmware without those kernels does not link it.
struct RepeatRules;
extern constinit const RepeatRules kLoopRules;  // NOLINT(bugprone-dynamic-static-initializers)
extern constinit const RepeatRules kBandRules;  // NOLINT(bugprone-dynamic-static-initializers)

// Describes the steps that a kernel of the control family can skip or repeat.
struct Jump {
  // With `rules`, the steps before this one, which run up to `most_turns` times. The kernel counts
  // the turns in its output, which they may not write. Without, the steps after it.
  std::uint32_t steps = 0;
  std::uint32_t most_turns = 0;
  const RepeatRules* rules = nullptr;
};

// The memory that a step accesses and the work that it does, as implied by its parameters.
// `Plan::open` rejects a step if an operand that it uses has an empty extent. So a kernel need not
// check for zero in any dimension that is a factor of an extent.
struct Footprint {
  std::array<Extent, kMaxInputs> inputs{};
  Extent output;
  Count work;  // The number of multiply-accumulates, or of elements visited if there are none.
  Jump jump;

  // Returns whether the step writes only some of its output's elements, as a strided copy does.
  bool leaves_gaps() const {
    return output.may_have_gaps && output.elements.value() > work.value();
  }
};

// The arguments of one call of a kernel: a step's parameter block and the addresses of its
// operands. The pointer to an unused input is null.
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

// A kernel implements one operation for one combination of types. Each kernel is linked separately,
// so firmware contains only the kernels that it lists.
struct Kernel {
  // The name by which plans refer to the kernel: its family, an underscore and a suffix, as in
  // "matmul_f32". The meaning of a name must never change. Start the names of an application's own
  // kernels with "app_".
  std::string_view name;
  // Verifies the untrusted parameter block `params` and fills in `footprint`, or returns false if
  // the block is invalid. `count_tiles` and `run` only receive parameters that passed this check.
  bool (*measure)(std::span<const std::byte> params, Footprint& footprint);
  std::uint32_t (*count_tiles)(const Call& call);
  Status (*run)(const Call& call, Range tiles);

  Status run_all(const Call& call) const { return run(call, {0, count_tiles(call)}); }
};

// The kernels that a program links, in any order. `<ingot/kernels.h>` declares Ingot's own.
using KernelTable = std::span<const Kernel* const>;

// Returns the first kernel in `table` that is called `name`, or null if there is none.
const Kernel* find_kernel(KernelTable table, std::string_view name);

}  // namespace ingot
