// Lists a plan's pools, and creates a runner whose arena is divided among them.
#include <ingot/runner.h>

#include "runtime/regions.h"

namespace ingot {

std::size_t Plan::pool_count() const { return flatbuffers::VectorLength(root().pools()); }

PoolInfo Plan::pool(std::size_t index) const {
  const fb::ArenaPool& own = at(root().pools(), index);
  PoolInfo info{
      .name = view_of(own.name()), .bytes = own.bytes(), .capacity_bytes = own.capacity()};
  while (index-- > 0) info.offset += at(root().pools(), index).bytes();
  return info;
}

Result<Runner> Runner::create_in_pools(const Plan& plan,
                                       std::span<const std::span<std::byte>> pools,
                                       const RunnerOptions& options) {
  RunnerOptions own = options;
  own.arena = {};
  if (plan.pool_count() == 0) {
    const auto first = std::ranges::find_if(
        pools, [&](std::span<std::byte> pool) { return pool.size() >= plan.arena_bytes(); });
    if (first != pools.end()) own.arena = *first;
    return create(plan, own);
  }
  // The Vulkan backend copies the arena as one block, and the compiler writes no such plan.
  if (plan.is_for_vulkan()) return Status{.code = Code::kPlanMalformed};
  if (options.bindings.size() < plan.binding_count())
    return too_small(Code::kTooFewBindings, plan.binding_count());
  const auto used = [&](std::size_t i) {
    return i < pools.size() ? pools[i].first(plan.pool(i).bytes) : std::span<std::byte>();
  };
  for (std::size_t i = 0; i < plan.pool_count(); ++i) {
    own.arena = i < pools.size() ? pools[i] : std::span<std::byte>();
    if (const Status status = check_regions(plan, own, plan.pool(i).bytes); !status) return status;
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(used(i), used(j))) return Status{.code = Code::kMemoryOverlaps};
    }
  }
  std::ranges::fill(options.bindings, Binding());
  for (std::size_t i = 0; i < plan.pool_count(); ++i) {
    Binding& binding = options.bindings[count_port_bindings(plan.root()) + i];
    binding.writable_ = used(i).data();
    binding.readable_ = binding.writable_ + used(i).size();
  }
  own.arena = {};
  Runner runner(plan, own);
  runner.reset();
  return runner;
}

}  // namespace ingot
