// What the monitor adds to a plan's self-test.
#pragma once

#include <ingot/self_test.h>

#include "platform/board.h"

namespace ingot::monitor {

// A plan's regions, with guard bytes on both sides of the arena and after the state.
class GuardedMemory final : public ExtraTest {
 public:
  // A cache line, which keeps the regions aligned.
  static constexpr std::size_t kGuardBytes = 64;

  // The most that the regions may take of so much RAM, each rounded up to kAlignment.
  static constexpr std::size_t usable_bytes(std::size_t ram_bytes) {
    return ram_bytes > 3 * kGuardBytes ? ram_bytes - 3 * kGuardBytes : 0;
  }
  static std::uint64_t needed_bytes(const Plan& plan);
  // A block of `bytes` and room for the guards.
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
  // Watches from now on.
  explicit StackTest(platform::Stack* stack);

  Status run() override;
  void write_title(TextSink& sink) const override;

 private:
  platform::Stack* stack_;
};

}  // namespace ingot::monitor
