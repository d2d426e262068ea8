// The extra tests that the monitor adds to a plan's self-test: guard bytes and stack usage.
#pragma once

#include <ingot/self_test.h>

#include "platform/board.h"

namespace ingot::monitor {

// Allocates a plan's memory regions with guard bytes before the arena, after the arena and after
// the state. As an `ExtraTest`, it checks that the guard bytes have not been overwritten.
class GuardedMemory final : public ExtraTest {
 public:
  // The size of each guard. It is one cache line, so the regions between the guards stay aligned.
  static constexpr std::size_t kGuardBytes = 64;

  // Returns how much of `ram_bytes` is left for a plan's regions after subtracting the guards. Each
  // region counts with its size rounded up to kAlignment.
  static constexpr std::size_t usable_bytes(std::size_t ram_bytes) {
    return ram_bytes > 3 * kGuardBytes ? ram_bytes - 3 * kGuardBytes : 0;
  }
  static std::uint64_t needed_bytes(const Plan& plan);
  // Claims a block from `memory` that is large enough for `bytes` bytes plus the three guards.
  static Result<std::span<std::byte>> claim_with_guards(platform::Memory& memory,
                                                        std::uint64_t bytes);

  Result<RunnerOptions> claim(platform::Memory& memory, const Plan& plan);
  void fill_guards();

  Status run() override;
  void write_title(TextSink& sink) const override { sink << "guard bytes around the arena"; }

 private:
  std::array<std::span<std::byte>, 3> guards_;
};

class StackTest final : public ExtraTest {
 public:
  // Starts measuring stack usage. The test fails if the whole stack is used after this point.
  explicit StackTest(platform::Stack* stack);

  Status run() override;
  void write_title(TextSink& sink) const override;

 private:
  platform::Stack* stack_;
};

}  // namespace ingot::monitor
