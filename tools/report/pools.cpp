// Adds up the memory planner's estimates of traffic over the calls of a finished plan.
#include "tools/report/pools.h"

#include "compiler/memory/traffic.h"
#include "format/pools.h"
#include "host/print.h"
#include "tools/device/calls.h"

namespace ingot::tools {

std::vector<PoolReport> report_pools(const Plan& plan) {
  std::vector<PoolReport> pools;
  pools.reserve(plan.pool_count());
  for (std::size_t i = 0; i < plan.pool_count(); ++i)
    pools.push_back(
        {.info = plan.pool(i), .accesses_of_steps = std::vector<std::uint64_t>(plan.step_count())});
  if (pools.empty()) return pools;
  double total = 0;
  for (const StepCall& call : calls_of(plan)) {
    const fb::Step& step = at(plan.root().steps(), call.step);
    const auto add = [&](const fb::Operand& operand, std::uint64_t each_time) {
      if (operand.region() != fb::Region::Arena) return;
      PoolReport& pool = pools[find_pool(plan.root(), operand.offset()).pool];
      const std::uint64_t count = saturating_product(each_time, call.times);
      pool.accesses = saturating_sum(pool.accesses, count);
      pool.accesses_of_steps[call.step] = saturating_sum(pool.accesses_of_steps[call.step], count);
      pool.prefetched_bytes += step.prefetches() ? operand.bytes() : 0;
      total += static_cast<double>(count);
    };
    const Kernel& kernel = *plan.step(call.step).kernel;
    Footprint footprint;
    kernel.measure(call.params, footprint);
    const fb::Operand scratch = step.scratch() != nullptr ? *step.scratch() : fb::Operand();
    const Traffic traffic = estimate_traffic(kernel, footprint, scratch.bytes());
    for (std::size_t i = 0; i < call.inputs.size(); ++i) add(call.inputs[i], traffic.inputs.at(i));
    add(call.output, traffic.output);
    add(scratch, traffic.scratch);
  }
  for (PoolReport& pool : pools)
    pool.share = static_cast<double>(pool.accesses) / std::max(total, 1.0);
  return pools;
}

std::string describe(const PoolReport& pool) {
  return fmt::format("The pool '{}' uses {} of {} bytes, and gets about {:.0f}% of the accesses.{}",
                     printable(pool.info.name), with_commas(pool.info.bytes),
                     with_commas(pool.info.capacity_bytes), 100 * pool.share,
                     pool.prefetched_bytes != 0
                         ? fmt::format(" A run prefetches {} bytes of weights into it.",
                                       with_commas(pool.prefetched_bytes))
                         : "");
}

std::string describe_pools(const Plan& plan) {
  std::string text;
  for (const PoolReport& pool : report_pools(plan)) text += describe(pool) + "\n";
  return text;
}

}  // namespace ingot::tools
