// Implements `RamPlan`, which holds a trial plan and its memory regions in one block of RAM.
#include "monitor/ram_plan.h"

#include <algorithm>

#include "base/copy_bytes.h"

namespace ingot::monitor {

Status RamPlan::begin(platform::Memory& memory, std::uint32_t plan_bytes,
                      std::uint32_t region_bytes) {
  *this = {};
  if (plan_bytes == 0) return {.code = Code::kNotAPlan};
  const Result<std::span<std::byte>> block =
      GuardedMemory::claim_with_guards(memory, taken_bytes(plan_bytes) + region_bytes);
  if (!block) return block.error();
  plan_ = block->first(plan_bytes);
  rest_ = block->subspan(static_cast<std::size_t>(taken_bytes(plan_bytes)));
  return {};
}

Status RamPlan::write(std::span<const std::byte> bytes) {
  if (bytes.size() > plan_.size() - written_bytes_) return {.code = Code::kUpdateOutOfOrder};
  copy_bytes(bytes, plan_.data() + written_bytes_);
  written_bytes_ += bytes.size();
  return {};
}

std::span<const std::byte> RamPlan::bytes() const {
  return plan_.first(written_bytes_ == plan_.size() ? written_bytes_ : 0);
}

std::span<std::byte> RamPlan::claim(std::size_t bytes) {
  return rest_.first(std::min(bytes, rest_.size()));
}

}  // namespace ingot::monitor
