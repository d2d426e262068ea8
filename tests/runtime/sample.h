// A small hand-written plan for the runtime's tests. It does not need the compiler, so those tests
// can also run on the boards.
#pragma once

#include <doctest/doctest.h>
#include <ingot/kernels.h>
#include <ingot/runner.h>

#include <array>

#include "format/plan_generated.h"
#include "format/write.h"
#include "host/bytes.h"

namespace ingot::testing {

// The sample plan has two steps. "pick" gathers two rows of a 3 x 2 table, chosen by the int32
// input "indices", into bytes 16 to 32 of the arena. "double" adds those rows to themselves in
// place, which gives the output "rows".
inline constexpr std::size_t kSampleArenaBytes = 32;
fb::PlanT sample_plan();

// Holds a serialised plan at an aligned address, at the start of a larger simulated flash
// partition.
class Flash {
 public:
  explicit Flash(const fb::PlanT& plan = sample_plan());

  std::span<std::byte> bytes() { return std::span(storage_).first(size_); }
  std::span<std::byte> partition() { return storage_; }
  Result<Plan> open() { return Plan::open(bytes(), kernels::all()); }

 private:
  alignas(kAlignment) std::array<std::byte, 2048> storage_{};
  std::size_t size_;
};

}  // namespace ingot::testing
