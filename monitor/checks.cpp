// Implements the monitor's tests of guard bytes and stack usage.
#include "monitor/checks.h"

#include <algorithm>

#include "base/rounding.h"

namespace ingot::monitor {
namespace {

constexpr std::byte kGuard{0xA7};

}  // namespace

std::uint64_t GuardedMemory::needed_bytes(const Plan& plan) {
  // Add in 64 bits, because each region is smaller than 2 GiB but their sum may overflow 32 bits.
  return std::uint64_t{round_up(plan.arena_bytes(), kAlignment)} +
         round_up(plan.state_bytes(), kAlignment) + round_up(plan.external_bytes(), kAlignment);
}

Result<std::span<std::byte>> GuardedMemory::claim_with_guards(platform::Memory& memory,
                                                              std::uint64_t bytes) {
  const std::uint64_t whole = bytes + 3 * kGuardBytes;
  const std::span<std::byte> block =
      memory.claim(static_cast<std::size_t>(std::min<std::uint64_t>(whole, SIZE_MAX)));
  if (block.size() < whole)
    return Status{.code = Code::kArenaTooSmall, .value = static_cast<std::int64_t>(bytes)};
  return block;
}

Result<RunnerOptions> GuardedMemory::claim(platform::Memory& memory, const Plan& plan) {
  const Result<std::span<std::byte>> claimed = claim_with_guards(memory, needed_bytes(plan));
  if (!claimed) return claimed.error();
  const std::span<std::byte> block = *claimed;
  const std::size_t arena_end = kGuardBytes + plan.arena_bytes();
  const std::size_t external_at = round_up(arena_end, kAlignment) + kGuardBytes;
  const std::size_t state_at = external_at + round_up(plan.external_bytes(), kAlignment);
  guards_ = {block.first(kGuardBytes), block.subspan(arena_end, external_at - arena_end),
             block.subspan(state_at + plan.state_bytes())};
  return RunnerOptions{.arena = block.subspan(kGuardBytes, plan.arena_bytes()),
                       .state = block.subspan(state_at, plan.state_bytes()),
                       .external = block.subspan(external_at, plan.external_bytes())};
}

void GuardedMemory::fill_guards() {
  for (const std::span<std::byte> guard : guards_) std::ranges::fill(guard, kGuard);
}

Status GuardedMemory::run() {
  for (const std::span<std::byte> guard : guards_) {
    if (std::ranges::count(guard, kGuard) != std::ssize(guard))
      return {.code = Code::kGuardOverwritten};
  }
  return {};
}

StackTest::StackTest(platform::Stack* stack) : stack_(stack) {
  if (stack != nullptr) stack->mark();
}

Status StackTest::run() {
  return {.code = stack_->high_water_bytes() < stack_->size_bytes() ? Code::kOk
                                                                    : Code::kStackExhausted};
}

void StackTest::write_title(TextSink& sink) const {
  sink << "stack: " << stack_->high_water_bytes() << " of " << stack_->size_bytes()
       << " bytes used";
}

}  // namespace ingot::monitor
