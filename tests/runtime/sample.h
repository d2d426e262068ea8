// A small plan written without the compiler, so that these tests also run on the boards.
#pragma once

#include <doctest/doctest.h>
#include <ingot/kernels.h>
#include <ingot/runner.h>

#include <array>

#include "format/plan_generated.h"
#include "format/write.h"
#include "host/bytes.h"

namespace ingot::testing {

// Two steps: "pick" gathers two rows of a 3 x 2 table by the int32 input "indices" into arena bytes
// 16 to 32, and "double" adds them to themselves in place, giving the output "rows".
inline constexpr std::size_t kSampleArenaBytes = 32;
fb::PlanT sample_plan();

// A plan's bytes at an aligned address.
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
